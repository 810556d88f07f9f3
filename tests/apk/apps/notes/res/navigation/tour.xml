<navigation xmlns:android="http://schemas.android.com/apk/res/android"
    xmlns:app="http://schemas.android.com/apk/res-auto" app:startDestination="@id/first">
  <fragment android:id="@+id/first" android:name="sample.notes.First">
    <action android:id="@+id/onward" app:destination="@id/last"/>
  </fragment>
  <fragment android:id="@+id/last" android:name="sample.notes.Last"/>
</navigation>
