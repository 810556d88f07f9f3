<menu xmlns:android="http://schemas.android.com/apk/res/android">
  <item android:id="@+id/options" android:title="Options"/>
  <item android:title="Danger">
    <menu>
      <item android:id="@+id/delete" android:title="Delete"/>
      <item android:id="@+id/wipe" android:title="Wipe"/>
    </menu>
  </item>
</menu>
