<Button xmlns:android="http://schemas.android.com/apk/res/android" android:text="Back" android:onClick="leave"/>
