{
 "name": "obj_bat",
 "tags": [
  "flying",
  "enemy"
 ],
 "eventList": []
}
