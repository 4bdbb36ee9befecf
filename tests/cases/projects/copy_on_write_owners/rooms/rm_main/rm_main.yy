{
 "layers": [
  {
   "name": "Instances",
   "depth": 0,
   "instances": [
    {
     "name": "inst_counter",
     "objectId": {
      "name": "obj_counter",
      "path": "objects/obj_counter/obj_counter.yy"
     },
     "x": 0,
     "y": 0
    }
   ]
  }
 ]
}
