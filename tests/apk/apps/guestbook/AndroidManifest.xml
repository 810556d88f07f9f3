<!-- An app that really runs, for exploration on the framework device. Its views are made in code and have no ids, and
     its buttons call methods by reflection, so the analysis knows nothing of them. -->
<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="sample.guestbook">
  <uses-sdk android:minSdkVersion="24" android:targetSdkVersion="28"/>
  <application>
    <activity android:name=".Main">
      <intent-filter>
        <action android:name="android.intent.action.MAIN"/>
        <category android:name="android.intent.category.LAUNCHER"/>
      </intent-filter>
    </activity>
  </application>
</manifest>
