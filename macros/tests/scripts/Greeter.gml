#pragma include shared.gml

function greet(name) {
    return GREETING + name;
}
