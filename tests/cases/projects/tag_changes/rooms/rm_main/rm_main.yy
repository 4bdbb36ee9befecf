{
 "layers": [
  {
   "name": "Instances",
   "depth": 0,
   "instances": [
    {
     "name": "inst_rat",
     "objectId": {
      "name": "obj_rat",
      "path": "objects/obj_rat/obj_rat.yy"
     },
     "x": 0,
     "y": 0
    }
   ]
  }
 ]
}
