<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android" android:orientation="vertical"
    android:layout_width="match_parent" android:layout_height="match_parent">
  <Button android:id="@+id/pick" android:onClick="pick"
      android:layout_width="match_parent" android:layout_height="0dp" android:layout_weight="1"/>
  <Button android:id="@+id/sync" android:onClick="sync"
      android:layout_width="match_parent" android:layout_height="0dp" android:layout_weight="1"/>
  <Button android:id="@+id/reward" android:onClick="reward"
      android:layout_width="match_parent" android:layout_height="0dp" android:layout_weight="1"/>
  <Button android:id="@+id/divide" android:onClick="divide"
      android:layout_width="match_parent" android:layout_height="0dp" android:layout_weight="1"/>
</LinearLayout>
