package tagwright;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.opensearch.ingest.IngestDocument;

/**
 * Documents that go on together, when each has its answer or when their time is up.
 *
 * <p>From then on they are the engine's again, so a late answer must not touch them. The order's lock sees to that.
 */
final class Order {
    final List<Item> items = new ArrayList<>();
    private int open;
    private Runnable then;

    Item add(IngestDocument document) {
        Item item = new Item(document.getSourceAndMetadata());
        items.add(item);
        open++;
        return item;
    }

    void whenDone(Runnable then) {
        this.then = then;
    }

    /** Lets the documents that still wait go on untagged. */
    void abandon(String problem) {
        items.forEach(item -> item.settle(null, null, problem));
    }

    final class Item {
        final String index;
        /** Why the document has no answer, or null. */
        volatile String problem;
        private Map<String, Object> source;

        private Item(Map<String, Object> source) {
            this.source = source;
            this.index = Objects.toString(source.get("_index"), "");
        }

        /** What the service is told of the document, or null where that has gone on already. */
        Map<String, Object> excerpt(Selection selection) {
            synchronized (Order.this) {
                return source == null ? null : selection.excerpt(source);
            }
        }

        /** Only the first call counts. */
        void settle(String field, Object value, String problem) {
            synchronized (Order.this) {
                if (source == null) {
                    return;
                }
                // Our field is an object. Anything else under its name is the application's own.
                if (value != null && (source.get(field) == null || source.get(field) instanceof Map)) {
                    source.put(field, value);
                }
                this.problem = problem;
                source = null;
                if (--open > 0) {
                    return;
                }
            }
            then.run();
        }
    }
}
