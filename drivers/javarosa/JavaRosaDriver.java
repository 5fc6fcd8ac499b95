import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TimeZone;
import org.javarosa.core.model.FormDef;
import org.javarosa.core.model.IFormElement;
import org.javarosa.core.model.QuestionDef;
import org.javarosa.core.model.condition.EvaluationContext;
import org.javarosa.core.model.instance.InstanceInitializationFactory;
import org.javarosa.core.model.instance.TreeElement;
import org.javarosa.core.model.instance.TreeReference;
import org.javarosa.core.services.PropertyManager;
import org.javarosa.model.xform.XFormsModule;
import org.javarosa.xform.parse.XFormParser;
import org.javarosa.xform.util.XFormAnswerDataParser;
import org.javarosa.xpath.XPathUnhandledException;
import org.javarosa.xpath.expr.XPathFuncExpr;
import org.opendatakit.validate.StubPropertyManager;

/**
 * A driver for `routeproof run` that works JavaRosa, the engine of ODK Collect. Its arguments are
 * XForms. Interviews use the first, unless `version()` among what they are given numbers another.
 */
public final class JavaRosaDriver {
    private final String[] files;
    private String file;
    private FormDef form;
    private TreeElement blank;
    private final Map<String, Integer> nameCounts = new HashMap<>();
    private final Set<String> shown = new HashSet<>();
    private Map<?, ?> given = Map.of();
    private LocalDate today = LocalDate.now();
    private Interview interview;

    private JavaRosaDriver(String[] files) {
        this.files = files;
    }

    public static void main(String[] files) throws Exception {
        var replies = new PrintStream(new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8);
        System.setOut(System.err);
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        new XFormsModule().registerModule();
        PropertyManager.setPropertyManager(new StubPropertyManager() {
            @Override
            public String getSingularProperty(String name) {
                return "";
            }
        });
        var driver = new JavaRosaDriver(files);
        driver.load(files[0]);
        var json = new ObjectMapper();
        var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = requests.readLine()) != null; ) {
            replies.println(json.writeValueAsString(driver.reply(json.readValue(line, Map.class))));
        }
    }

    /** The date and random numbers come from the test, so that it can be repeated. */
    private void load(String path) throws Exception {
        String text = Files.readString(Path.of(path))
            .replaceAll("\\b(today|now|random)\\(\\s*\\)", "given-$1()")
            .replaceAll("<odk:setgeopoint[^>]*/>", "");
        file = null;
        form = new XFormParser(new StringReader(text)).parse();
        form.getEvaluationContext().addFallbackFunctionHandler(this::call);
        blank = form.getMainInstance().getRoot().deepCopy(true);
        nameCounts.clear();
        prepare(blank);
        shown.clear();
        noteShown(form);
        file = path;
    }

    private void noteShown(IFormElement element) {
        if (element instanceof QuestionDef) {
            shown.add(((TreeReference) element.getBind().getReference()).getNameLast());
        } else {
            element.getChildren().forEach(this::noteShown);
        }
    }

    /** Counts the names, and takes out the rows that a repeat starts with. */
    private void prepare(TreeElement node) {
        for (int i = node.getNumChildren() - 1; i >= 0; i--) {
            TreeElement child = node.getChildAt(i);
            if (child.isRepeatable() && child.getMult() != TreeReference.INDEX_TEMPLATE) {
                node.removeChildAt(i);
            } else if (child.isLeaf()) {
                nameCounts.merge(child.getName(), 1, Integer::sum);
            } else {
                prepare(child);
            }
        }
    }

    private Object call(String function, Object[] arguments, EvaluationContext context) {
        var midnight = today.atStartOfDay().toInstant(ZoneOffset.UTC);
        return switch (function) {
            case "given-today" -> Date.from(midnight);
            case "given-now" -> Date.from(midnight.plusNanos(LocalTime.parse(timeOfDay()).toNanoOfDay()));
            case "given-random" -> Double.valueOf(given("random() in " + name(context.getContextRef()), "0.5"));
            // The app supplies these, not the engine.
            case "trim" -> XPathFuncExpr.toString(arguments[0]).trim();
            case "pulldata", "duration" -> "";
            default -> throw new XPathUnhandledException("function '" + function + "'");
        };
    }

    private String timeOfDay() {
        return given("time of day", "12:00:00").substring(0, "12:00:00".length());
    }

    private String given(String name, String otherwise) {
        return given.containsKey(name) ? (String) given.get(name) : otherwise;
    }

    /** As in the data layout: the path if the name is used twice, and then the rows. */
    private String name(TreeReference reference) {
        StringBuilder path = new StringBuilder(), rows = new StringBuilder();
        for (int level = 0; level < reference.size(); level++) {
            path.append('/').append(reference.getName(level));
            TreeElement template = form.getMainInstance().getTemplatePath(reference.getSubReference(level));
            if (template != null && template.isRepeatable()) {
                rows.append('[').append(reference.getMultiplicity(level) + 1).append(']');
            }
        }
        String name = reference.getNameLast();
        return (nameCounts.getOrDefault(name, 0) > 1 ? path.toString() : name) + rows;
    }

    private List<TreeElement> leaves(TreeElement node, List<TreeElement> into) {
        if (node.getMult() != TreeReference.INDEX_TEMPLATE) {
            if (node.isLeaf()) {
                into.add(node);
            }
            for (int i = 0; i < node.getNumChildren(); i++) {
                leaves(node.getChildAt(i), into);
            }
        }
        return into;
    }

    private void start(Map<?, ?> request) throws Exception {
        given = request.get("given") instanceof Map<?, ?> values ? values : Map.of();
        today = request.get("today") instanceof String day ? LocalDate.parse(day) : LocalDate.now();
        String wanted = files[Integer.parseInt(given("version()", "0"))];
        if (!wanted.equals(file)) {
            load(wanted);
        }
        TreeElement root = blank.deepCopy(true);
        form.getMainInstance().setRoot(root);
        for (TreeElement node : leaves(root, new ArrayList<>())) {
            String preloaded = switch (Objects.toString(node.getPreloadHandler(), "none")) {
                case "none" -> null;
                case "date" -> today.toString();
                case "timestamp" -> today + "T" + timeOfDay() + ".000Z";
                default -> "";
            };
            String value = given(name(node.getRef()), preloaded);
            if (value != null) {
                node.setPreloadHandler(null);
                node.setValue(value.isEmpty() ? null : XFormAnswerDataParser.getAnswerData(value, node.getDataType()));
            }
        }
        form.initialize(true, new InstanceInitializationFactory());
        interview = new Interview(form);
    }

    private Map<String, Object> reply(Map<?, ?> request) {
        Map<String, Object> reply = new HashMap<>();
        reply.put("question", null);
        try {
            boolean refused = false;
            switch (String.valueOf(request.get("do"))) {
                case "start" -> start(request);
                case "back" -> interview.back();
                default -> refused = !request.get("question").equals(screen()) || !interview.answer((String) request.get("answer"));
            }
            reply.put("question", screen());
            reply.put("refused", refused);
            reply.put("values", values());
        } catch (Exception error) {
            reply.put("error", error.toString());
        }
        return reply;
    }

    private String screen() {
        return interview.screen() == null ? null : name(interview.screen());
    }

    /** Those of the nodes that no question shows. */
    private Map<String, String> values() {
        Map<String, String> values = new HashMap<>();
        for (TreeElement node : leaves(form.getMainInstance().getRoot(), new ArrayList<>())) {
            if (!shown.contains(node.getName()) || nameCounts.getOrDefault(node.getName(), 0) > 1) {
                boolean isBlank = !node.isRelevant() || node.getValue() == null;
                values.put(name(node.getRef()), isBlank ? "" : node.getValue().uncast().getString());
            }
        }
        return values;
    }
}
