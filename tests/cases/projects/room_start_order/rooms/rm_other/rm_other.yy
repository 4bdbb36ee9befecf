{
 "layers": [
  {
   "name": "Instances",
   "depth": 0,
   "instances": [
    {
     "name": "inst_elsewhere",
     "objectId": {
      "name": "obj_crate",
      "path": "objects/obj_crate/obj_crate.yy"
     },
     "x": 0,
     "y": 0
    }
   ]
  }
 ]
}
