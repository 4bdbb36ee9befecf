{
 "layers": [
  {
   "name": "Instances",
   "depth": 0,
   "instances": [
    {
     "name": "inst_main",
     "objectId": {
      "name": "obj_main",
      "path": "objects/obj_main/obj_main.yy"
     },
     "x": 0,
     "y": 0
    },
    {
     "name": "inst_first",
     "objectId": {
      "name": "obj_crate",
      "path": "objects/obj_crate/obj_crate.yy"
     },
     "x": 20,
     "y": 0
    },
    {
     "name": "inst_second",
     "objectId": {
      "name": "obj_crate",
      "path": "objects/obj_crate/obj_crate.yy"
     },
     "x": 30,
     "y": 0
    }
   ]
  }
 ]
}
