<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" tiledversion="1.10.2" name="psi2d" tilewidth="32" tileheight="32" tilecount="6" columns="6">
 <image source="tiles.svg" width="192" height="32"/>
 <tile id="0" type="solid"/>
 <tile id="1" type="ledge"/>
 <tile id="2" type="bush"/>
 <tile id="3" type="flower"/>
 <tile id="4" type="crystal"/>
 <tile id="5" type="sign"/>
</tileset>
