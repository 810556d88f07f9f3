<!-- One use of each way in which an app goes from screen to screen. -->
<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="sample.notes">
  <uses-sdk android:minSdkVersion="21" android:targetSdkVersion="25"/>
  <application>
    <activity android:name=".Main"/>
    <activity-alias android:name=".Icon" android:targetActivity=".Main">
      <intent-filter>
        <action android:name="android.intent.action.MAIN"/>
        <category android:name="android.intent.category.LAUNCHER"/>
      </intent-filter>
    </activity-alias>
    <activity android:name=".About"/>
    <activity android:name=".Edit"/>
    <activity android:name=".Help"/>
    <activity android:name=".Options"/>
    <activity android:name=".Trash"/>
    <activity android:name=".Tour"/>
    <activity android:name=".Modern"/>
    <activity android:name=".Viewer">
      <intent-filter>
        <action android:name="android.intent.action.VIEW"/>
        <category android:name="android.intent.category.DEFAULT"/>
        <data android:scheme="note" android:host="open"/>
      </intent-filter>
    </activity>
    <activity android:name=".Orphan" android:exported="true"/>
    <activity android:name=".Secret"/>
    <activity android:name=".Retired" android:enabled="false" android:exported="true"/>
    <service android:name=".Sync" android:exported="true"/>
    <service android:name=".Backup"/>
    <receiver android:name=".Events">
      <intent-filter>
        <action android:name="sample.notes.REFRESH"/>
        <action android:name="android.net.wifi.WIFI_STATE_CHANGED"/>
        <action android:name="android.intent.action.BOOT_COMPLETED"/>
      </intent-filter>
    </receiver>
    <provider android:name=".Store" android:authorities="sample.notes.store"/>
  </application>
</manifest>
