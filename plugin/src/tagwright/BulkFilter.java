package tagwright;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.opensearch.action.ActionRequest;
import org.opensearch.action.ActionRunnable;
import org.opensearch.action.DocWriteRequest;
import org.opensearch.action.bulk.BulkRequest;
import org.opensearch.action.bulk.TransportBulkAction;
import org.opensearch.action.index.IndexRequest;
import org.opensearch.action.support.ActionFilter;
import org.opensearch.action.support.ActionFilterChain;
import org.opensearch.cluster.ClusterState;
import org.opensearch.cluster.metadata.IndexAbstraction;
import org.opensearch.cluster.metadata.Metadata;
import org.opensearch.cluster.metadata.MetadataIndexTemplateService;
import org.opensearch.common.settings.Settings;
import org.opensearch.core.action.ActionListener;
import org.opensearch.core.action.ActionResponse;
import org.opensearch.index.IndexSettings;
import org.opensearch.ingest.IngestService;
import org.opensearch.ingest.Pipeline;
import org.opensearch.ingest.Processor;
import org.opensearch.ingest.WrappingProcessor;
import org.opensearch.tasks.Task;
import org.opensearch.threadpool.ThreadPool;

/** Shows the writes that our processor will get to {@link Originals}, before the engine parses them. Others just pass. */
final class BulkFilter implements ActionFilter {
    /** A larger request is not read on the network thread that brought it. */
    private static final int SMALL_BYTES = 64 << 10;
    private static final Pattern REROUTES = Pattern.compile("\\b(_index|date_index_name)\\b");

    /** How a write meets our processor. */
    private enum Use {
        NONE,
        /** Among other processors. */
        SHARED,
        /** As the only processor. */
        ALONE,
        /**
         * As the only reason for a final pipeline, after one that may send documents to another index. Where that sends
         * only some of a bulk elsewhere, the engine fails others on their way into any final pipeline. So we step aside.
         */
        HARMFUL
    }

    private volatile IngestService ingest;
    private ThreadPool threads;

    /** Until some pipeline has our processor, the filter does nothing. */
    void start(IngestService ingest, ThreadPool threads) {
        this.threads = threads;
        this.ingest = ingest;
    }

    /** Last, so after the security plugin has had its say. */
    @Override
    public int order() {
        return Integer.MAX_VALUE;
    }

    @Override
    @SuppressWarnings({ "deprecation", "removal" })
    public <Request extends ActionRequest, Response extends ActionResponse> void apply(
        Task task, String action, Request request, ActionListener<Response> listener, ActionFilterChain<Request, Response> chain) {
        boolean isBulk = ingest != null && request instanceof BulkRequest;
        List<DocWriteRequest<?>> writes = isBulk ? ((BulkRequest) request).requests() : List.of();
        Use[] uses = uses(writes);
        if (uses == null) {
            chain.proceed(task, action, request, listener);
            return;
        }
        ActionListener<Response> once = ActionListener.notifyOnce(listener);
        Runnable proceed = ActionRunnable.wrap(once, reply -> {
            Originals originals = new Originals(reply::onFailure);
            for (int i = 0; i < uses.length; i++) {
                if (uses[i] == Use.HARMFUL) {
                    skipFinalPipeline(writes.get(i));
                } else if (uses[i] != Use.NONE) {
                    originals.add(writes.get(i), uses[i] == Use.ALONE);
                }
            }
            ActionListener<Response> clearing = ActionListener.runBefore(reply, originals::clear);
            originals.share(threads.getThreadContext(), () -> chain.proceed(task, action, request, clearing));
        });
        boolean small = ((BulkRequest) request).estimatedSizeInBytes() <= SMALL_BYTES;
        threads.executor(small ? ThreadPool.Names.SAME : ThreadPool.Names.WRITE).execute(proceed);
    }

    /** Null where no write is for our processor. */
    private Use[] uses(List<DocWriteRequest<?>> writes) {
        if (writes.isEmpty()) {
            return null;
        }
        Map<String, Use> known = new HashMap<>();
        Use[] uses = new Use[writes.size()];
        for (int i = 0; i < uses.length; i++) {
            String index = writes.get(i).index();
            IndexRequest write = TransportBulkAction.getIndexWriteRequest(writes.get(i));
            uses[i] = write == null || index == null
                ? Use.NONE
                : known.computeIfAbsent(index + " " + write.getPipeline(), key -> use(index, write));
        }
        return known.values().stream().allMatch(Use.NONE::equals) ? null : uses;
    }

    private Use use(String index, IndexRequest write) {
        ClusterState state = ingest.getClusterService().state();
        Settings settings = settings(state.metadata(), index);
        String first = write.getPipeline() == null ? IndexSettings.DEFAULT_PIPELINE.get(settings) : write.getPipeline();
        List<Processor> before = processors(first);
        List<Processor> last = processors(IndexSettings.FINAL_PIPELINE.get(settings));
        if (before == null || last == null || Stream.concat(before.stream(), last.stream()).noneMatch(BulkFilter::isOurs)) {
            return Use.NONE;
        }
        if (before.size() + last.size() == 1) {
            return (last.isEmpty() ? before : last).get(0) instanceof TagProcessor ? Use.ALONE : Use.SHARED;
        }
        boolean optional = last.size() == 1 && last.get(0) instanceof TagProcessor && !((TagProcessor) last.get(0)).strict;
        return optional && mentionsIndex(state, first) ? Use.HARMFUL : Use.SHARED;
    }

    private static boolean mentionsIndex(ClusterState state, String pipeline) {
        return IngestService.getPipelines(state, pipeline).stream().anyMatch(p -> REROUTES.matcher(p.getConfigAsMap().toString()).find());
    }

    /** Null for a pipeline that does not exist, which is for the engine to report. */
    private List<Processor> processors(String name) {
        if (name.equals(IngestService.NOOP_PIPELINE_NAME)) {
            return List.of();
        }
        Pipeline pipeline = ingest.getPipeline(name);
        return pipeline == null ? null : pipeline.flattenAllProcessors();
    }

    @SuppressWarnings("static") // Until OpenSearch 3, resolvePipelines is static.
    private void skipFinalPipeline(DocWriteRequest<?> request) {
        IndexRequest write = TransportBulkAction.getIndexWriteRequest(request);
        ingest.resolvePipelines(request, write, ingest.getClusterService().state().metadata());
        write.setFinalPipeline(IngestService.NOOP_PIPELINE_NAME);
    }

    private static boolean isOurs(Processor processor) {
        return processor instanceof WrappingProcessor
            ? isOurs(((WrappingProcessor) processor).getInnerProcessor())
            : processor instanceof TagProcessor;
    }

    /** Those of the index that takes the write, or of the templates that it will be made from. */
    private static Settings settings(Metadata metadata, String name) {
        IndexAbstraction target = metadata.getIndicesLookup().get(name);
        if (target != null) {
            return target.getWriteIndex() == null ? Settings.EMPTY : target.getWriteIndex().getSettings();
        }
        String template = MetadataIndexTemplateService.findV2Template(metadata, name, false);
        return template != null
            ? MetadataIndexTemplateService.resolveSettings(metadata, template)
            : MetadataIndexTemplateService.resolveSettings(MetadataIndexTemplateService.findV1Templates(metadata, name, null));
    }
}
