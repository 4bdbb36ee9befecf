{
 "name": "obj_crate",
 "solid": true,
 "eventList": [
  {
   "eventType": 0,
   "eventNum": 0
  }
 ]
}
