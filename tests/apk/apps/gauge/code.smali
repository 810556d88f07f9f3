.class public Lsample/gauge/Settings;
.super Landroid/preference/PreferenceActivity;
.implements Landroid/preference/Preference$OnPreferenceChangeListener;
.method protected onCreate(Landroid/os/Bundle;)V
    .locals 1
    const v0, @xml/settings
    invoke-virtual {p0, v0}, Lsample/gauge/Settings;->addPreferencesFromResource(I)V
    const-string v0, "enabled"
    invoke-direct {p0, v0}, Lsample/gauge/Settings;->watch(Ljava/lang/String;)V
    const-string v0, "lock"
    invoke-direct {p0, v0}, Lsample/gauge/Settings;->watch(Ljava/lang/String;)V
    const-string v0, "colour"
    invoke-direct {p0, v0}, Lsample/gauge/Settings;->watch(Ljava/lang/String;)V
    return-void
.end method
.method private watch(Ljava/lang/String;)V
    .locals 0
    invoke-virtual {p0, p1}, Lsample/gauge/Settings;->findPreference(Ljava/lang/CharSequence;)Landroid/preference/Preference;
    move-result-object p1
    invoke-virtual {p1, p0}, Landroid/preference/Preference;->setOnPreferenceChangeListener(Landroid/preference/Preference$OnPreferenceChangeListener;)V
    return-void
.end method
.method protected onStart()V
    .locals 3
    const/4 v2, 0x1
    invoke-static {p0, v2}, Lsample/gauge/Traffic;->turn(Landroid/content/Context;Z)V
    invoke-static {p0}, Lsample/gauge/Traffic;->intent(Landroid/content/Context;)Landroid/content/Intent;
    move-result-object v0
    const/4 v1, 0x0
    invoke-virtual {p0, v0, v1, v2}, Lsample/gauge/Settings;->bindService(Landroid/content/Intent;Landroid/content/ServiceConnection;I)Z
    return-void
.end method
.method public onPreferenceChange(Landroid/preference/Preference;Ljava/lang/Object;)Z
    .locals 1
    const/4 v0, 0x1
    invoke-static {p0, v0}, Lsample/gauge/Traffic;->turn(Landroid/content/Context;Z)V
    return v0
.end method
.method public onBackPressed()V
    .locals 0
    return-void
.end method
.method public onKeyDown(ILandroid/view/KeyEvent;)Z
    .locals 1
    const/16 v0, 0x19
    if-ne p1, v0, :other
    const/4 v0, 0x0
    invoke-static {p0, v0}, Lsample/gauge/Traffic;->turn(Landroid/content/Context;Z)V
    :other
    const/4 v0, 0x0
    return v0
.end method

.class public Lsample/gauge/Traffic;
.super Landroid/app/Service;
.method static intent(Landroid/content/Context;)Landroid/content/Intent;
    .locals 2
    new-instance v0, Landroid/content/Intent;
    const-class v1, Lsample/gauge/Traffic;
    invoke-direct {v0, p0, v1}, Landroid/content/Intent;-><init>(Landroid/content/Context;Ljava/lang/Class;)V
    return-object v0
.end method
.method static turn(Landroid/content/Context;Z)V
    .locals 1
    invoke-static {p0}, Lsample/gauge/Traffic;->intent(Landroid/content/Context;)Landroid/content/Intent;
    move-result-object v0
    if-eqz p1, :off
    invoke-virtual {p0, v0}, Landroid/content/Context;->startService(Landroid/content/Intent;)Landroid/content/ComponentName;
    return-void
    :off
    invoke-virtual {p0, v0}, Landroid/content/Context;->stopService(Landroid/content/Intent;)Z
    return-void
.end method
.method public onCreate()V
    .locals 2
    new-instance v0, Landroid/content/IntentFilter;
    const-string v1, "android.intent.action.SCREEN_OFF"
    invoke-direct {v0, v1}, Landroid/content/IntentFilter;-><init>(Ljava/lang/String;)V
    const-string v1, "android.intent.action.SCREEN_ON"
    invoke-virtual {v0, v1}, Landroid/content/IntentFilter;->addAction(Ljava/lang/String;)V
    const-string v1, "android.net.conn.CONNECTIVITY_CHANGE"
    invoke-virtual {v0, v1}, Landroid/content/IntentFilter;->addAction(Ljava/lang/String;)V
    const-string v1, "android.intent.action.AIRPLANE_MODE"
    invoke-virtual {v0, v1}, Landroid/content/IntentFilter;->addAction(Ljava/lang/String;)V
    new-instance v1, Lsample/gauge/Screen;
    invoke-direct {v1}, Lsample/gauge/Screen;-><init>()V
    invoke-virtual {p0, v1, v0}, Lsample/gauge/Traffic;->registerReceiver(Landroid/content/BroadcastReceiver;Landroid/content/IntentFilter;)Landroid/content/Intent;
    invoke-static {p0}, Lsample/gauge/Traffic;->post(Landroid/content/Context;)V
    return-void
.end method
.method static post(Landroid/content/Context;)V
    .locals 3
    new-instance v0, Landroid/content/Intent;
    const-class v1, Lsample/gauge/Settings;
    invoke-direct {v0, p0, v1}, Landroid/content/Intent;-><init>(Landroid/content/Context;Ljava/lang/Class;)V
    const/4 v2, 0x0
    invoke-static {p0, v2, v0, v2}, Landroid/app/PendingIntent;->getActivity(Landroid/content/Context;ILandroid/content/Intent;I)Landroid/app/PendingIntent;
    move-result-object v1
    new-instance v0, Landroid/app/Notification$Builder;
    invoke-direct {v0, p0}, Landroid/app/Notification$Builder;-><init>(Landroid/content/Context;)V
    invoke-virtual {v0, v1}, Landroid/app/Notification$Builder;->setContentIntent(Landroid/app/PendingIntent;)Landroid/app/Notification$Builder;
    move-result-object v0
    const-string v1, "Speed"
    invoke-virtual {v0, v1}, Landroid/app/Notification$Builder;->setContentTitle(Ljava/lang/CharSequence;)Landroid/app/Notification$Builder;
    invoke-virtual {v0}, Landroid/app/Notification$Builder;->build()Landroid/app/Notification;
    move-result-object v0
    const-string v1, "notification"
    invoke-virtual {p0, v1}, Landroid/content/Context;->getSystemService(Ljava/lang/String;)Ljava/lang/Object;
    move-result-object v1
    check-cast v1, Landroid/app/NotificationManager;
    invoke-virtual {v1, v2, v0}, Landroid/app/NotificationManager;->notify(ILandroid/app/Notification;)V
    return-void
.end method
.method public onDestroy()V
    .locals 1
    const/4 v0, 0x1
    invoke-virtual {p0, v0}, Lsample/gauge/Traffic;->stopForeground(Z)V
    return-void
.end method

.class public Lsample/gauge/Screen;
.super Landroid/content/BroadcastReceiver;
.method public onReceive(Landroid/content/Context;Landroid/content/Intent;)V
    .locals 0
    invoke-static {p1}, Lsample/gauge/Traffic;->post(Landroid/content/Context;)V
    return-void
.end method

.class public Lsample/gauge/Battery;
.super Landroid/content/BroadcastReceiver;
.method public onReceive(Landroid/content/Context;Landroid/content/Intent;)V
    .locals 2
    invoke-virtual {p2}, Landroid/content/Intent;->getAction()Ljava/lang/String;
    move-result-object v0
    const-string v1, "android.intent.action.BATTERY_OKAY"
    invoke-virtual {v1, v0}, Ljava/lang/String;->equals(Ljava/lang/Object;)Z
    move-result v0
    invoke-static {p1, v0}, Lsample/gauge/Traffic;->turn(Landroid/content/Context;Z)V
    return-void
.end method

.class public Lsample/gauge/Boot;
.super Landroid/content/BroadcastReceiver;
.method public onReceive(Landroid/content/Context;Landroid/content/Intent;)V
    .locals 1
    const/4 v0, 0x1
    invoke-static {p1, v0}, Lsample/gauge/Traffic;->turn(Landroid/content/Context;Z)V
    return-void
.end method

.class public Lsample/gauge/Power;
.super Landroid/content/BroadcastReceiver;
.method public onReceive(Landroid/content/Context;Landroid/content/Intent;)V
    .locals 1
    const-string v0, "power"
    invoke-virtual {p1, v0}, Landroid/content/Context;->getSystemService(Ljava/lang/String;)Ljava/lang/Object;
    move-result-object v0
    check-cast v0, Landroid/os/PowerManager;
    invoke-virtual {v0}, Landroid/os/PowerManager;->isPowerSaveMode()Z
    move-result v0
    xor-int/lit8 v0, v0, 0x1
    invoke-static {p1, v0}, Lsample/gauge/Traffic;->turn(Landroid/content/Context;Z)V
    return-void
.end method
