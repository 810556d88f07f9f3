//! The libraries whose code does not count as an app's own.

/// Widely used libraries and the output of code generators, by the start of their classes' descriptors. An entry
/// is narrow enough that it holds no app, since a class that is wrongly here would not be covered.
#[rustfmt::skip]
const LIBRARIES: &[&str] = &[
    // Android, Java and Kotlin
    "Landroid/", "Landroidx/", "Lcom/android/tools/r8/", "Lcom/android/billingclient/", "Lcom/android/installreferrer/",
    "Lcom/android/volley/", "Ldalvik/", "Ljava/", "Ljavax/", "Ljakarta/", "Lj$/", "Lkotlin/", "Lkotlinx/",
    "L$$ServiceLoaderMethods;", "L_COROUTINE/", "Lorg/intellij/lang/", "Lorg/jetbrains/annotations/", "Lorg/jspecify/", "Lorg/checkerframework/",
    "Lorg/codehaus/mojo/", "Lorg/json/", "Lorg/w3c/", "Lorg/xml/", "Lorg/xmlpull/",
    // Google
    "Lcom/google/accompanist/", "Lcom/google/ads/", "Lcom/google/android/datatransport/",
    "Lcom/google/android/exoplayer2/", "Lcom/google/android/flexbox/", "Lcom/google/android/gms/",
    "Lcom/google/android/libraries/", "Lcom/google/android/material/", "Lcom/google/android/play/",
    "Lcom/google/android/recaptcha/", "Lcom/google/android/ump/", "Lcom/google/api/", "Lcom/google/auto/",
    "Lcom/google/common/", "Lcom/google/crypto/", "Lcom/google/errorprone/", "Lcom/google/firebase/",
    "Lcom/google/firestore/", "Lcom/google/gson/", "Lcom/google/j2objc/", "Lcom/google/maps/android/",
    "Lcom/google/mlkit/", "Lcom/google/protobuf/", "Lcom/google/thirdparty/", "Lcom/google/zxing/",
    "Lorg/chromium/net/", "Lorg/chromium/support_lib_boundary/", "Lorg/tensorflow/lite/",
    // Frameworks that run an app written in another language
    "Lio/flutter/", "Lcom/facebook/react/", "Lcom/facebook/hermes/", "Lcom/facebook/jni/", "Lcom/facebook/soloader/",
    "Lcom/facebook/yoga/", "Lcom/swmansion/", "Lexpo/modules/", "Lcom/unity3d/", "Lorg/apache/cordova/",
    "Lcom/getcapacitor/", "Lmono/", "Lorg/qtproject/", "Lcom/badlogic/gdx/", "Lorg/godotengine/godot/",
    // Networks, data and cryptography
    "Lokhttp3/", "Lokio/", "Lretrofit2/", "Lcom/squareup/okhttp/", "Lcom/squareup/moshi/", "Lcom/squareup/wire/",
    "Lcom/squareup/sqldelight/", "Lapp/cash/sqldelight/", "Lio/ktor/", "Lio/grpc/", "Lio/netty/", "Lio/perfmark/",
    "Lcom/apollographql/", "Lcom/fasterxml/", "Lorg/jsoup/", "Lio/realm/internal/", "Lnet/sqlcipher/",
    "Lorg/bouncycastle/", "Lorg/spongycastle/", "Lorg/conscrypt/", "Lorg/joda/", "Lorg/threeten/", "Lcom/ibm/icu/",
    "Lorg/apache/commons/", "Lorg/apache/http/", "Lorg/apache/hc/", "Lorg/apache/xerces/", "Lorg/apache/xml/",
    // Injection, streams and events
    "Ldagger/", "Lhilt_aggregated_deps/", "Lorg/koin/", "Lbutterknife/", "Lio/reactivex/", "Lrx/",
    "Lorg/reactivestreams/", "Lorg/greenrobot/eventbus/",
    // Pictures and animation
    "Lcom/bumptech/glide/", "Lcoil/", "Lcoil3/", "Lcom/squareup/picasso/", "Lcom/facebook/drawee/",
    "Lcom/facebook/fresco/", "Lcom/facebook/imagepipeline/", "Lcom/airbnb/lottie/", "Lpl/droidsonroids/gif/",
    "Lcom/github/mikephil/charting/",
    // Logging, crash reports and analytics
    "Ltimber/log/", "Lorg/slf4j/", "Lch/qos/logback/", "Lorg/apache/logging/", "Lleakcanary/", "Lshark/",
    "Lcom/squareup/leakcanary/", "Lio/sentry/", "Lorg/acra/", "Lcom/crashlytics/", "Lcom/bugsnag/android/",
    "Lcom/appsflyer/", "Lcom/adjust/sdk/", "Lcom/facebook/ads/", "Lcom/facebook/appevents/", "Lcom/applovin/",
    // Testing
    "Ljunit/", "Lorg/junit/", "Lorg/hamcrest/", "Lorg/mockito/", "Lorg/jacoco/",
];

/// The start of the descriptors of the known library that holds a class, such as `Lokhttp3/`.
pub(crate) fn library(class: &str) -> Option<&'static str> {
    LIBRARIES.iter().copied().find(|library| class.starts_with(library))
}

pub(crate) fn is_library(class: &str) -> bool {
    library(class).is_some()
}
