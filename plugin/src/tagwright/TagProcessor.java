package tagwright;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.logging.log4j.LogManager;
import org.opensearch.OpenSearchStatusException;
import org.opensearch.common.util.concurrent.ThreadContext;
import org.opensearch.core.rest.RestStatus;
import org.opensearch.ingest.AbstractProcessor;
import org.opensearch.ingest.IngestDocument;
import org.opensearch.ingest.IngestDocumentWrapper;

/** The processor. It hands documents to the dispatcher and returns at once, so no write thread waits for tags. */
final class TagProcessor extends AbstractProcessor {
    final boolean strict;
    private final Dispatcher dispatcher;
    private final ThreadContext context;

    TagProcessor(String tag, String description, boolean strict, Dispatcher dispatcher, ThreadContext context) {
        super(tag, description);
        this.strict = strict;
        this.dispatcher = dispatcher;
        this.context = context;
    }

    @Override
    public String getType() {
        return TagwrightPlugin.NAME;
    }

    @Override
    public IngestDocument execute(IngestDocument document) {
        throw new UnsupportedOperationException("The tagwright processor only runs asynchronously.");
    }

    @Override
    public void execute(IngestDocument document, BiConsumer<IngestDocument, Exception> handler) {
        tag(List.of(document), failures -> handler.accept(failures[0] == null ? document : null, failures[0]));
    }

    @Override
    public void batchExecute(List<IngestDocumentWrapper> batch, Consumer<List<IngestDocumentWrapper>> handler) {
        List<IngestDocument> documents = new ArrayList<>();
        batch.forEach(item -> documents.add(item.getIngestDocument()));
        tag(documents, failures -> {
            for (int i = 0; i < failures.length; i++) {
                batch.get(i).update(documents.get(i), failures[i]);
            }
            handler.accept(batch);
        });
    }

    /** Calls `then` once, with the failure of each document. Unless the processor is strict, they are all null. */
    private void tag(List<IngestDocument> documents, Consumer<Exception[]> then) {
        Originals originals = Originals.of(context);
        Order order = new Order();
        Order.Item[] items = new Order.Item[documents.size()];
        for (int i = 0; i < items.length; i++) {
            if (originals.prepare(documents.get(i))) {
                items[i] = order.add(documents.get(i));
            }
        }
        // The write has to go on as the user who sent it, and the context is what says who that was.
        dispatcher.submit(order, context.preserveContext(() -> {
            Exception[] failures = new Exception[items.length];
            for (int i = 0; strict && i < items.length; i++) {
                if (items[i] != null && items[i].problem != null) {
                    failures[i] = new OpenSearchStatusException("Not tagged: {}", RestStatus.SERVICE_UNAVAILABLE, items[i].problem);
                }
            }
            try {
                then.accept(failures);
            } catch (RuntimeException error) {
                // The engine catches this only on its own thread. On ours, its client would wait for ever.
                LogManager.getLogger(TagProcessor.class).error("The engine failed after tagging.", error);
                originals.fail(error);
            }
        }));
    }
}
