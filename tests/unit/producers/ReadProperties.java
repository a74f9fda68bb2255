import java.io.FileInputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Properties;

/** Prints two lines for each file: its entries in hex, read as UTF-8 and then as Latin-1. */
public class ReadProperties {
    public static void main(String[] paths) throws Exception {
        for (String path : paths) {
            Properties utf8 = new Properties();
            Properties latin1 = new Properties();
            try (var first = new FileInputStream(path); var second = new FileInputStream(path)) {
                utf8.load(new InputStreamReader(first, StandardCharsets.UTF_8));
                latin1.load(second);
            }
            for (Properties found : new Properties[] {utf8, latin1}) {
                found.forEach((key, value) -> System.out.print(hex(key) + ":" + hex(value) + " "));
                System.out.println();
            }
        }
    }

    private static String hex(Object text) {
        return HexFormat.of().formatHex(text.toString().getBytes(StandardCharsets.UTF_8));
    }
}
