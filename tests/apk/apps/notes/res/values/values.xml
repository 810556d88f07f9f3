<resources>
  <string name="about">About</string>
  <string name="edit">Edit \"設定\"</string>
  <attr name="navGraph" format="reference"/>
  <attr name="startDestination" format="reference"/>
  <attr name="destination" format="reference"/>
</resources>
