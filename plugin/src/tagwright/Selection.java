package tagwright;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * The fields that an index's job reads, as the service named them. No other value of a document leaves the node.
 *
 * <p>For a path such as title_*, the node offers the names that begin so, and the service adds those that it reads.
 */
final class Selection {
    /** As the service sent it. It goes back with each request, so that the service sees when it is out of date. */
    final Map<?, ?> definition;
    /** The field that takes the tags. */
    final String output;
    private final Set<String> paths = new HashSet<>();
    private final Set<String> parents = new HashSet<>();
    private final List<String> prefixes = new ArrayList<>();
    private final Set<Object> anyCase;

    Selection(Map<?, ?> definition) {
        this.definition = definition;
        output = (String) definition.get("output");
        if (output.isEmpty() || output.startsWith("_")) {
            throw new IllegalArgumentException("not a field for tags");
        }
        anyCase = new HashSet<>((List<?>) definition.get("any_case"));
        for (Object name : (List<?>) definition.get("paths")) {
            String path = (String) name;
            if (path.endsWith("*")) {
                prefixes.add(path.substring(0, path.length() - 1));
            } else {
                paths.add(path);
            }
            for (int dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
                parents.add(path.substring(0, dot));
            }
        }
    }

    /** A copy of the selected fields, with the document's id and routing, which corrections go by. */
    Map<String, Object> excerpt(Map<String, Object> document) {
        Set<String> offered = new HashSet<>();
        Map<String, Object> source = fields(document, "", offered);
        for (String key : document.keySet()) {
            // The service needs to know that there are tags to replace, but not what they are.
            if (key.equals(output) || key.startsWith(output + ".")) {
                source.put(key, null);
            }
        }
        Map<String, Object> excerpt = new HashMap<>(Map.of("source", source, "offered", offered));
        for (String name : List.of("id", "routing")) {
            Object value = document.get("_" + name);
            excerpt.put(name, value == null ? null : value.toString());
        }
        return excerpt;
    }

    private Map<String, Object> fields(Map<?, ?> object, String parent, Set<String> offered) {
        Map<String, Object> kept = new HashMap<>();
        object.forEach((key, value) -> {
            String path = parent + key;
            boolean read = paths.contains(path) || anyCase.contains(path.toLowerCase(Locale.ROOT));
            if (read || parents.contains(path)) {
                kept.put(key.toString(), value(value, path, read, offered));
            }
            if (!read && prefixes.stream().anyMatch(path::startsWith)) {
                offered.add(path);
            }
        });
        return kept;
    }

    private Object value(Object value, String path, boolean read, Set<String> offered) {
        if (value instanceof Map) {
            return fields((Map<?, ?>) value, path + ".", offered);
        }
        if (value instanceof Collection || value instanceof Object[]) {
            List<Object> values = new ArrayList<>();
            Object[] all = value instanceof Collection ? ((Collection<?>) value).toArray() : (Object[]) value;
            for (Object inner : all) {
                values.add(value(inner, path, read, offered));
            }
            return values;
        }
        return read ? value : null;
    }
}
