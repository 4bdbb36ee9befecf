{
 "name": "main",
 "tags": [
  "code"
 ]
}
