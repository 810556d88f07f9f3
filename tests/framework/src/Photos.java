package aeting.framework;

import android.content.ContentProvider;
import android.content.ContentUris;
import android.content.ContentValues;
import android.database.Cursor;
import android.database.DatabaseUtils;
import android.database.sqlite.SQLiteDatabase;
import android.graphics.Bitmap;
import android.graphics.Color;
import android.net.Uri;
import android.os.Environment;
import android.provider.MediaStore;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** The media store, with three plain photos in the camera's folder. Each process of an app finds all three. */
final class Photos extends ContentProvider {
  private static final int[] COLOURS = {Color.RED, Color.GREEN, Color.BLUE};
  private static final int SIDE = 64;
  private static final long SECONDS_TAKEN = 1_700_000_000;
  private static final String TABLE = "images";
  private static final String TYPE = "image/png";

  private SQLiteDatabase database;

  @Override
  public boolean onCreate() {
    return true;
  }

  /** The table of the photos whose files are still there. They are made when an app first asks. */
  private synchronized SQLiteDatabase database() {
    if (database == null) {
      database = SQLiteDatabase.create(null);
      database.execSQL(
          """
          CREATE TABLE images (_id INTEGER PRIMARY KEY, _data, _display_name, title, mime_type, _size, date_added,
            date_modified, datetaken, width, height, orientation DEFAULT 0, duration, media_type DEFAULT 1,
            is_pending DEFAULT 0, bucket_id DEFAULT 1, bucket_display_name DEFAULT 'Camera',
            relative_path DEFAULT 'DCIM/Camera/')""");
      for (int number = 0; number < COLOURS.length; number++) {
        database.insert(TABLE, null, take(number));
      }
    }
    try (Cursor rows = database.query(TABLE, new String[] {"_data"}, "_data NOT NULL", null, null, null, null)) {
      while (rows.moveToNext()) {
        if (!new File(rows.getString(0)).exists()) {
          database.delete(TABLE, "_data = ?", new String[] {rows.getString(0)});
        }
      }
    }
    return database;
  }

  /** Writes a photo's file, and gives its row. */
  private static ContentValues take(int number) {
    File file = new File(Environment.getExternalStorageDirectory(), "DCIM/Camera/photo" + number + ".png");
    file.getParentFile().mkdirs();
    Bitmap picture = Bitmap.createBitmap(SIDE, SIDE, Bitmap.Config.ARGB_8888);
    picture.eraseColor(COLOURS[number]);
    try (OutputStream out = new FileOutputStream(file)) {
      picture.compress(Bitmap.CompressFormat.PNG, 100, out);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    ContentValues row = new ContentValues();
    row.put("_data", file.getPath());
    row.put("_display_name", file.getName());
    row.put("title", "photo" + number);
    row.put("mime_type", TYPE);
    row.put("_size", file.length());
    row.put("date_added", SECONDS_TAKEN + number);
    row.put("date_modified", SECONDS_TAKEN + number);
    row.put("datetaken", 1000 * (SECONDS_TAKEN + number));
    row.put("width", SIDE);
    row.put("height", SIDE);
    return row;
  }

  private static boolean isOfPhotos(Uri uri) {
    return uri.getPathSegments().contains(TABLE);
  }

  /** A condition that is narrowed to the row that a URI names, if it names one. */
  private static String where(Uri uri, String selection) {
    String last = uri.getLastPathSegment();
    return DatabaseUtils.concatenateWhere(last.matches("\\d+") ? "_id = " + last : null, selection);
  }

  @Override
  public Cursor query(Uri uri, String[] columns, String selection, String[] arguments, String order) {
    return isOfPhotos(uri) ? database().query(TABLE, columns, where(uri, selection), arguments, null, null, order) : null;
  }

  @Override
  public Uri insert(Uri uri, ContentValues row) {
    long id = isOfPhotos(uri) ? database().insert(TABLE, MediaStore.MediaColumns.TITLE, row) : -1;
    return id < 0 ? null : ContentUris.withAppendedId(uri, id);
  }

  @Override
  public int update(Uri uri, ContentValues row, String selection, String[] arguments) {
    return isOfPhotos(uri) ? database().update(TABLE, row, where(uri, selection), arguments) : 0;
  }

  @Override
  public int delete(Uri uri, String selection, String[] arguments) {
    return isOfPhotos(uri) ? database().delete(TABLE, where(uri, selection), arguments) : 0;
  }

  @Override
  public String getType(Uri uri) {
    return isOfPhotos(uri) ? TYPE : null;
  }

  // Robolectric adds this to every class of the framework, in a way that the compiler does not see.
  @Override
  public Object $$robo$getData() {
    return null;
  }
}
