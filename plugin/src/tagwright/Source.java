package tagwright;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.opensearch.action.index.IndexRequest;
import org.opensearch.common.xcontent.XContentHelper;
import org.opensearch.common.xcontent.XContentType;
import org.opensearch.core.common.bytes.BytesReference;
import org.opensearch.core.xcontent.DeprecationHandler;
import org.opensearch.core.xcontent.MediaType;
import org.opensearch.core.xcontent.NamedXContentRegistry;
import org.opensearch.core.xcontent.ToXContentFragment;
import org.opensearch.core.xcontent.XContentBuilder;
import org.opensearch.core.xcontent.XContentParser;
import org.opensearch.core.xcontent.XContentParser.Token;
import org.opensearch.ingest.IngestDocument;

/** One document's bytes, as the client sent them. */
final class Source {
    private static final Set<String> METADATA =
        Arrays.stream(IngestDocument.Metadata.values()).map(IngestDocument.Metadata::getFieldName).collect(Collectors.toSet());

    /** Whether it is one well-formed object, with no key that a pipeline would take for metadata, such as _routing. */
    final boolean isPlainDocument;
    private final BytesReference bytes;
    private final MediaType type;
    private boolean hasFractions;

    Source(IndexRequest write) {
        bytes = write.source();
        type = write.getContentType();
        isPlainDocument = scan();
    }

    private boolean scan() {
        try (XContentParser parser = parser()) {
            if (parser.nextToken() != Token.START_OBJECT) {
                return false;
            }
            for (int depth = 1; depth > 0;) {
                Token token = parser.nextToken();
                if (token == null || token == Token.FIELD_NAME && depth == 1 && METADATA.contains(parser.currentName())) {
                    return false;
                } else if (token == Token.START_OBJECT || token == Token.END_OBJECT) {
                    depth += token == Token.START_OBJECT ? 1 : -1;
                } else if (token == Token.VALUE_STRING) {
                    parser.textLength(); // A string is checked in full only when it is read.
                } else if (token == Token.VALUE_NUMBER && !hasFractions && type == XContentType.JSON) {
                    hasFractions = mayBeReprinted(parser.text());
                }
            }
            return parser.nextToken() == null;
        } catch (IOException | RuntimeException malformed) {
            return false;
        }
    }

    /** Makes each number of the parsed document print as it was written. */
    void restoreNumbers(Map<String, Object> parsed) {
        if (hasFractions) {
            try (XContentParser parser = parser()) {
                parser.nextToken();
                restored(parser, parsed);
            } catch (IOException impossible) {
                throw new UncheckedIOException(impossible); // It has been read once already.
            }
        }
    }

    /** Walks the bytes and the parsed value side by side. Where the two differ, the parsed value stays. */
    @SuppressWarnings("unchecked")
    private static Object restored(XContentParser parser, Object parsed) throws IOException {
        Token token = parser.currentToken();
        if (token == Token.START_OBJECT && parsed instanceof Map) {
            Map<String, Object> fields = (Map<String, Object>) parsed;
            while (parser.nextToken() == Token.FIELD_NAME) {
                String name = parser.currentName();
                parser.nextToken();
                fields.replace(name, restored(parser, fields.get(name)));
            }
        } else if (token == Token.START_ARRAY && parsed instanceof List) {
            List<Object> values = (List<Object>) parsed;
            for (int i = 0; parser.nextToken() != Token.END_ARRAY; i++) {
                if (i < values.size()) {
                    values.set(i, restored(parser, values.get(i)));
                } else {
                    parser.skipChildren();
                }
            }
        } else if (token == Token.VALUE_NUMBER && mayBeReprinted(parser.text()) && parser.numberValue().equals(parsed)) {
            return new Literal(parser.text());
        } else {
            parser.skipChildren();
        }
        return parsed;
    }

    private static boolean mayBeReprinted(String number) {
        return number.indexOf('.') >= 0 || number.indexOf('e') >= 0 || number.indexOf('E') >= 0 || number.equals("-0");
    }

    private XContentParser parser() throws IOException {
        return XContentHelper.createParser(NamedXContentRegistry.EMPTY, DeprecationHandler.IGNORE_DEPRECATIONS, bytes, type);
    }

    /** A number that is only ever printed. The engine prints a BigDecimal's own text, and has no other way in for one. */
    private static final class Literal extends BigDecimal implements ToXContentFragment {
        private static final long serialVersionUID = 1;
        private final String text;

        Literal(String text) {
            super(0);
            this.text = text;
        }

        @Override
        public String toString() {
            return text;
        }

        @Override
        public XContentBuilder toXContent(XContentBuilder builder, Params params) throws IOException {
            return builder.value((BigDecimal) this);
        }
    }
}
