package aeting.framework;

/** A command or a call that fails, with what it prints. Any other exception is a crash of the app. */
final class Refusal extends Exception {
  Refusal(String output) {
    super(output);
  }
}
