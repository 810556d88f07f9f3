<PreferenceScreen xmlns:android="http://schemas.android.com/apk/res/android">
  <CheckBoxPreference android:key="enabled" android:title="@string/enabled"/>
  <CheckBoxPreference android:key="lock" android:title="On the lock screen"/>
  <CheckBoxPreference android:key="colour" android:title="Colour"/>
</PreferenceScreen>
