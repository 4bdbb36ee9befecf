{
 "name": "main"
}
