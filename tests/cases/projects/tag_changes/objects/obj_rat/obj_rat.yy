{
 "name": "obj_rat",
 "eventList": [
  {
   "eventType": 3,
   "eventNum": 0
  }
 ]
}
