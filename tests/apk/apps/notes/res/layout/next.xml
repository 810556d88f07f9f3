<Button xmlns:android="http://schemas.android.com/apk/res/android" android:id="@+id/next" android:text="Next"/>
