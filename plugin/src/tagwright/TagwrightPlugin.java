package tagwright;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.opensearch.action.support.ActionFilter;
import org.opensearch.common.settings.SecureSetting;
import org.opensearch.common.settings.Setting;
import org.opensearch.common.settings.Setting.Property;
import org.opensearch.common.settings.Settings;
import org.opensearch.common.unit.TimeValue;
import org.opensearch.core.common.settings.SecureString;
import org.opensearch.ingest.ConfigurationUtils;
import org.opensearch.ingest.Processor;
import org.opensearch.plugins.ActionPlugin;
import org.opensearch.plugins.IngestPlugin;
import org.opensearch.plugins.Plugin;
import org.opensearch.threadpool.ExecutorBuilder;
import org.opensearch.threadpool.FixedExecutorBuilder;
import org.opensearch.threadpool.ThreadPool;

/** What the plugin adds to a node: its settings, the processor, a few threads and a look at each bulk request. */
public final class TagwrightPlugin extends Plugin implements IngestPlugin, ActionPlugin {
    /** Of the processor, and of its thread pool. */
    static final String NAME = "tagwright";

    static final Setting<String> URL = Setting.simpleString("tagwright.url", Property.NodeScope);
    static final Setting<String> CA_CERT = Setting.simpleString("tagwright.ca_cert", Property.NodeScope);
    static final Setting<SecureString> TOKEN = SecureSetting.secureString("tagwright.token", null);
    static final Setting<TimeValue> TIMEOUT = Setting.timeSetting(
        "tagwright.timeout", TimeValue.timeValueSeconds(5), TimeValue.timeValueMillis(100), TimeValue.timeValueMinutes(10),
        Property.NodeScope, Property.Dynamic);

    private final BulkFilter filter = new BulkFilter();
    private final Path config;

    public TagwrightPlugin(Settings settings, Path config) {
        this.config = config;
    }

    @Override
    public List<Setting<?>> getSettings() {
        return List.of(URL, CA_CERT, TOKEN, TIMEOUT);
    }

    @Override
    public List<ExecutorBuilder<?>> getExecutorBuilders(Settings settings) {
        return List.of(new FixedExecutorBuilder(settings, NAME, Dispatcher.SENDERS, -1, "thread_pool." + NAME));
    }

    @Override
    public List<ActionFilter> getActionFilters() {
        return List.of(filter);
    }

    @Override
    public Map<String, Processor.Factory> getProcessors(Processor.Parameters node) {
        ThreadPool threads = node.client.threadPool();
        Connection connection = new Connection(node.env.settings(), config, threads);
        node.ingestService.getClusterService().getClusterSettings()
            .addSettingsUpdateConsumer(TIMEOUT, timeout -> connection.timeout = timeout);
        Dispatcher dispatcher = new Dispatcher(new Service(connection), threads);
        return Map.of(NAME, (factories, tag, description, options) -> {
            boolean strict = ConfigurationUtils.readBooleanProperty(NAME, tag, options, "strict", false);
            filter.start(node.ingestService, threads);
            return new TagProcessor(tag, description, strict, dispatcher, node.threadContext);
        });
    }
}
