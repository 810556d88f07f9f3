<PreferenceScreen xmlns:android="http://schemas.android.com/apk/res/android">
  <Preference android:title="Take the tour">
    <intent android:targetPackage="sample.notes" android:targetClass="sample.notes.Tour"/>
  </Preference>
  <Preference android:title="Advanced" android:fragment="sample.notes.Last"/>
</PreferenceScreen>
