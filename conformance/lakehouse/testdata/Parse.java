import io.trino.sql.parser.ParsingException;
import io.trino.sql.parser.SqlParser;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;

/** Reads statements with a NUL between them, and lists the indexes of those that Trino cannot parse. */
public class Parse {
  public static void main(String[] args) throws Exception {
    String[] statements = new String(System.in.readAllBytes()).split("\0");
    var refused = new ArrayList<Integer>();
    for (int i = 0; i < statements.length; i++) {
      try {
        new SqlParser().createStatement(statements[i]);
      } catch (ParsingException e) {
        refused.add(i);
      }
    }
    Files.writeString(Path.of(args[0]), refused.toString());
  }
}
