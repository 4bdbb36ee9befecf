{
 "name": "obj_main",
 "eventList": [
  {
   "eventType": 0,
   "eventNum": 0
  },
  {
   "eventType": 3,
   "eventNum": 0
  }
 ]
}
