package tagwright;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.opensearch.action.DocWriteRequest;
import org.opensearch.action.bulk.TransportBulkAction;
import org.opensearch.action.index.IndexRequest;
import org.opensearch.action.update.UpdateRequest;
import org.opensearch.common.util.concurrent.ThreadContext;
import org.opensearch.ingest.IngestDocument;
import org.opensearch.ingest.IngestService;

/**
 * A bulk's writes as the client sent them. A processor sees only parsed documents, and any pipeline does three harms
 * that we would otherwise bring to an index that had none:
 *
 * <ul>
 *   <li>Numbers are printed anew, so that 1.10 becomes 1.1.
 *   <li>One malformed document fails all the others of its bulk.
 *   <li>The part of a document that is in a doc_as_upsert update looks like a whole one, and would get wrong tags.
 * </ul>
 */
final class Originals {
    private static final String KEY = "tagwright.originals";
    private static final Originals NONE = new Originals(error -> {});

    /** By index and id. The processor gets documents that share both, as those without an id do, in this order. */
    private final Map<List<Object>, Deque<Original>> writes = new HashMap<>();
    private volatile Consumer<Exception> onFailure;

    Originals(Consumer<Exception> onFailure) {
        this.onFailure = onFailure;
    }

    /** Those of the bulk that this thread is working on. There are none under _simulate. */
    static Originals of(ThreadContext context) {
        Originals shared = context.getTransient(KEY);
        return shared == null ? NONE : shared;
    }

    /** For the work that `bulk` starts, on whichever threads. */
    void share(ThreadContext context, Runnable bulk) {
        ThreadContext.StoredContext before = context.newStoredContext(true, List.of(KEY));
        try {
            context.putTransient(KEY, this);
            bulk.run();
        } finally {
            before.restore();
        }
    }

    /** `alone` says that the write goes through no processor but ours. */
    synchronized void add(DocWriteRequest<?> request, boolean alone) {
        IndexRequest write = TransportBulkAction.getIndexWriteRequest(request);
        Source source = alone ? new Source(write) : null;
        if (source != null && !source.isPlainDocument) {
            // Without a pipeline, the engine refuses just this document, and in its usual words.
            write.setPipeline(IngestService.NOOP_PIPELINE_NAME).setFinalPipeline(IngestService.NOOP_PIPELINE_NAME);
            write.isPipelineResolved(true);
            return;
        }
        Original original = new Original(source, !(request instanceof UpdateRequest && ((UpdateRequest) request).docAsUpsert()));
        writes.computeIfAbsent(Arrays.asList(write.index(), write.id()), key -> new ArrayDeque<>(1)).add(original);
    }

    /** Gives the document its numbers back, and tells whether it is a whole one. */
    synchronized boolean prepare(IngestDocument document) {
        Map<String, Object> parsed = document.getSourceAndMetadata();
        Deque<Original> alike = writes.get(Arrays.asList(parsed.get("_index"), parsed.get("_id")));
        Original original = alike == null ? null : alike.poll();
        if (original != null && original.source != null) {
            original.source.restoreNumbers(parsed);
        }
        return original == null || original.whole;
    }

    void fail(Exception error) {
        onFailure.accept(error);
    }

    /** A thread's context can outlive the request, and must not keep its documents in memory. */
    synchronized void clear() {
        writes.clear();
        onFailure = NONE.onFailure;
    }

    private static final class Original {
        final Source source;
        final boolean whole;

        Original(Source source, boolean whole) {
            this.source = source;
            this.whole = whole;
        }
    }
}
