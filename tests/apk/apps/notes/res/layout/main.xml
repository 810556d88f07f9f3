<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android">
  <Button android:text="@string/about" android:onClick="about"/>
  <Button android:id="@+id/edit" android:text="@string/edit"/>
  <Button android:id="@+id/view" android:text="View"/>
  <include layout="@layout/bar"/>
</LinearLayout>
