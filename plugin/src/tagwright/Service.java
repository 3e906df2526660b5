package tagwright;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.opensearch.common.xcontent.XContentHelper;
import org.opensearch.common.xcontent.json.JsonXContent;
import org.opensearch.core.common.bytes.BytesReference;

/** What the node and `tagwright serve` say to each other. The other end is web/ingest_route.py. */
final class Service {
    private static final int FORMAT = 1;
    private static final int REQUEST_BYTES = 1 << 20;
    private static final int MAX_TAG_CHARS = 8000; // At four bytes each, a keyword field still takes it.
    private static final String FOREIGN = "what answers at tagwright.url is not `tagwright serve`";
    private static final int ROUNDS = 10;
    private static final int KEPT_INDICES = 1000;

    final Connection connection;
    private final Map<String, Selection> selections = new ConcurrentHashMap<>();

    Service(Connection connection) {
        this.connection = connection;
    }

    /** Settles each document of the batch, which are all for one index. Where it throws, some may still be open. */
    void tag(List<Order.Item> batch) throws Failure {
        String index = batch.get(0).index;
        try {
            Selection known = selections.get(index);
            Selection selection = known == null ? learn(index, ask(index, null, List.of())) : known;
            // Another round is needed where the job has changed, or reads a field that no earlier document had.
            for (int round = 0; round < ROUNDS; round++) {
                selection = send(index, selection, batch);
                if (selection == null) {
                    return;
                }
            }
        } catch (IOException | RuntimeException error) {
            // Only the kind is told: a parser's message can quote a document.
            throw new Failure(FOREIGN + " (" + error.getClass().getSimpleName() + ")", true);
        }
        throw new Failure("the service keeps asking for other fields of " + index, false);
    }

    /** What is wrong with the service, or null where it is at work. It loads the index's models before it answers. */
    String probe(String index) {
        try {
            ask(index, null, List.of());
            return null;
        } catch (Failure failure) {
            return failure.ofService ? failure.getMessage() : null;
        } catch (IOException | RuntimeException error) {
            return FOREIGN;
        }
    }

    /** Gives the selection that the service wants instead, or null when the batch is done. */
    private Selection send(String index, Selection selection, List<Order.Item> batch) throws Failure, IOException {
        List<Order.Item> items = new ArrayList<>();
        List<BytesReference> excerpts = new ArrayList<>();
        long size = 0;
        for (Order.Item item : batch) {
            Map<String, Object> excerpt = item.excerpt(selection);
            if (excerpt == null) {
                continue;
            }
            BytesReference printed = printed(excerpt);
            if (size + printed.length() > REQUEST_BYTES && !items.isEmpty()) {
                Selection other = exchange(index, selection, items, excerpts);
                if (other != null) {
                    return other;
                }
                items.clear();
                excerpts.clear();
                size = 0;
            }
            items.add(item);
            excerpts.add(printed);
            size += printed.length();
        }
        return items.isEmpty() ? null : exchange(index, selection, items, excerpts);
    }

    private Selection exchange(String index, Selection selection, List<Order.Item> items, List<BytesReference> excerpts)
        throws Failure, IOException {
        if (excerpts.get(0).length() > Connection.MAX_BYTES) {
            items.get(0).settle(null, null, "its text is over " + (Connection.MAX_BYTES >> 20) + " MB");
            return null;
        }
        Map<String, Object> answer = ask(index, selection, excerpts);
        List<?> values = (List<?>) answer.get("values");
        if (values == null) {
            return learn(index, answer);
        }
        if (values.size() != items.size() || !values.stream().allMatch(Service::indexable)) {
            throw new Failure("the service sent something other than each document's tags", true);
        }
        for (int i = 0; i < items.size(); i++) {
            items.get(i).settle(selection.output, values.get(i), null);
        }
        return null;
    }

    /** Whether our mapping takes the value. One that it refuses would cost the document. */
    private static boolean indexable(Object value) {
        if (!(value instanceof Map)) {
            return value == null;
        }
        Map<?, ?> fields = (Map<?, ?>) value;
        return fields.get("_details") instanceof Map && fields.entrySet().stream().allMatch(field ->
            field.getKey().equals("_details") || isFacet(field.getKey().toString(), field.getValue()));
    }

    private static boolean isFacet(String name, Object tags) {
        return !name.isBlank() && !name.contains(".") && tags instanceof List
            && ((List<?>) tags).stream().allMatch(tag -> tag instanceof String && ((String) tag).length() <= MAX_TAG_CHARS);
    }

    private Selection learn(String index, Map<String, Object> answer) {
        Selection selection = new Selection((Map<?, ?>) answer.get("selection"));
        if (selections.size() >= KEPT_INDICES) {
            selections.clear();
        }
        selections.put(index, selection);
        return selection;
    }

    /** The request is a line of JSON about the index, and then one for each document. */
    private Map<String, Object> ask(String index, Selection selection, List<BytesReference> excerpts) throws Failure, IOException {
        Map<String, Object> head = new HashMap<>(Map.of("format", FORMAT, "index", index));
        head.put("selection", selection == null ? null : selection.definition);
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        printed(head).writeTo(body);
        for (BytesReference excerpt : excerpts) {
            body.write('\n');
            excerpt.writeTo(body);
        }
        byte[] reply = connection.post(body);
        Map<String, Object> answer = XContentHelper.convertToMap(JsonXContent.jsonXContent, reply, 0, reply.length, true);
        if (!Integer.valueOf(FORMAT).equals(answer.get("format"))) {
            throw new Failure(FOREIGN, true);
        }
        if (answer.get("refused") != null) {
            selections.remove(index);
            throw new Failure(String.format(Locale.ROOT, "%.500s", answer.get("refused")), false);
        }
        return answer;
    }

    private static BytesReference printed(Map<String, Object> value) throws IOException {
        return BytesReference.bytes(JsonXContent.contentBuilder().map(value));
    }
}
