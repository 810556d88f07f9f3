<!-- An app that really runs, for the framework device. A method with VERSION in it differs between two builds. -->
<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="sample.tally">
  <uses-sdk android:minSdkVersion="24" android:targetSdkVersion="28"/>
  <application>
    <activity android:name=".Main">
      <intent-filter>
        <action android:name="android.intent.action.MAIN"/>
        <category android:name="android.intent.category.LAUNCHER"/>
      </intent-filter>
    </activity>
    <activity android:name=".Pick"/>
    <service android:name=".Sync"/>
    <receiver android:name=".Ping" android:exported="true"/>
  </application>
</manifest>
