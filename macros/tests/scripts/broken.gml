function half(n) {
    return n / ;
}
