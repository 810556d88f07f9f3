<!-- A network speed gauge, with the shape of Gasflow in the CamDroid thesis. -->
<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="sample.gauge">
  <uses-sdk android:minSdkVersion="21" android:targetSdkVersion="25"/>
  <application>
    <activity android:name=".Settings">
      <intent-filter>
        <action android:name="android.intent.action.MAIN"/>
        <category android:name="android.intent.category.LAUNCHER"/>
      </intent-filter>
    </activity>
    <service android:name=".Traffic"/>
    <receiver android:name=".Battery">
      <intent-filter>
        <action android:name="android.intent.action.BATTERY_LOW"/>
        <action android:name="android.intent.action.BATTERY_OKAY"/>
      </intent-filter>
    </receiver>
    <receiver android:name=".Boot">
      <intent-filter>
        <action android:name="android.intent.action.BOOT_COMPLETED"/>
        <action android:name="android.intent.action.MY_PACKAGE_REPLACED"/>
      </intent-filter>
    </receiver>
    <receiver android:name=".Power">
      <intent-filter>
        <action android:name="android.os.action.POWER_SAVE_MODE_CHANGED"/>
      </intent-filter>
    </receiver>
  </application>
</manifest>
