import java.util.*;
import org.apache.spark.sql.connector.catalog.*;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A catalog of tables without data, which Spark's own code alters. */
public class Schemas implements TableCatalog {
  record Empty(String name, StructType schema) implements Table {
    public Set<TableCapability> capabilities() { return Set.of(TableCapability.BATCH_READ); }
  }

  private final Map<Identifier, Table> tables = new HashMap<>();

  public void initialize(String name, CaseInsensitiveStringMap options) {}
  public String name() { return "lake"; }
  public Identifier[] listTables(String[] namespace) { return tables.keySet().toArray(new Identifier[0]); }
  public boolean tableExists(Identifier id) { return tables.containsKey(id); }
  public Table loadTable(Identifier id) { return tables.get(id); }
  public boolean dropTable(Identifier id) { return tables.remove(id) != null; }
  public void renameTable(Identifier from, Identifier to) { tables.put(to, tables.remove(from)); }

  public Table createTable(Identifier id, StructType schema, Transform[] partitions, Map<String, String> properties) {
    tables.put(id, new Empty(id.name(), schema));
    return tables.get(id);
  }

  public Table alterTable(Identifier id, TableChange... changes) {
    var list = scala.jdk.javaapi.CollectionConverters.asScala(Arrays.asList(changes)).toList();
    return createTable(id, CatalogV2Util.applySchemaChanges(tables.get(id).schema(), list, scala.Option.empty(), "ALTER TABLE"), null, null);
  }
}
