<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android">
  <ImageButton android:id="@+id/help" android:contentDescription="Help"/>
  <Button android:id="@+id/more" android:text="More"/>
</LinearLayout>
