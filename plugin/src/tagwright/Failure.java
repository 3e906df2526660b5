package tagwright;

/** Why documents got no tags, in words that hold none of their text. */
final class Failure extends Exception {
    private static final long serialVersionUID = 1;

    /** Whether the service itself is out of order, and not just unable to tag one index. */
    final boolean ofService;

    Failure(String message, boolean ofService) {
        super(message, null, false, false);
        this.ofService = ofService;
    }
}
