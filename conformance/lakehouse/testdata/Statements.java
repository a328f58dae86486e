import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Runs a list of statements on Spark, with Iceberg as the catalog "lake" and Delta as the default. */
public class Statements {
  public record Column(int id, String name, String path, String type, boolean required, String doc) {}

  public record Outcome(String error, List<String> rows, List<Column> columns) {}

  private static final String COLUMNS_OF = "COLUMNS OF ";

  public static void main(String[] args) throws Exception {
    var json = new ObjectMapper();
    String[] statements = json.readValue(System.in, String[].class);
    SparkSession spark = start();
    try (var outcomes = json.writer().writeValuesAsArray(new File(args[0]))) {
      for (String statement : statements) {
        try {
          outcomes.write(run(spark, statement));
        } catch (Exception e) {
          outcomes.write(new Outcome(String.format("%.500s", e), null, null));
        }
      }
    }
    System.exit(0);
  }

  private static SparkSession start() {
    return SparkSession.builder()
        .master("local[1]")
        .config("spark.log.level", "OFF")
        .config("spark.ui.enabled", false)
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
        .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
        .config("spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog")
        .config("spark.sql.catalog.lake.type", "hadoop")
        .config("spark.sql.catalog.lake.warehouse", new File("lake").getAbsolutePath())
        // The rest saves work that pays off only for large tables.
        .config("spark.sql.shuffle.partitions", 1)
        .config("spark.sql.adaptive.enabled", false)
        .config("spark.sql.codegen.wholeStage", false)
        .config("spark.sql.artifact.isolation.enabled", false)
        .config("spark.databricks.delta.snapshotPartitions", 1)
        .config("spark.databricks.delta.stats.collect", false)
        .config("spark.databricks.delta.properties.defaults.checkpointInterval", 1000)
        .getOrCreate();
  }

  private static Outcome run(SparkSession spark, String statement) throws Exception {
    if (!statement.startsWith(COLUMNS_OF)) {
      var rows = spark.sql(statement).collectAsList().stream().map(row -> row.getString(0));
      return new Outcome(null, rows.toList(), null);
    }
    String table = statement.substring(COLUMNS_OF.length());
    var columns = new ArrayList<Column>();
    if (table.startsWith("lake.")) {
      addIceberg(columns, "", Spark3Util.loadIcebergTable(spark, table).schema().asStruct());
    } else {
      addDelta(columns, "", spark.table(table).schema());
    }
    return new Outcome(null, null, columns);
  }

  private static void addIceberg(List<Column> columns, String prefix, Type.NestedType parent) {
    for (Types.NestedField field : parent.fields()) {
      Type type = field.type();
      String name = type.isNestedType() ? type.typeId().name().toLowerCase(Locale.ROOT) : type.toString().replace(" ", "");
      columns.add(new Column(field.fieldId(), field.name(), prefix + field.name(), name, field.isRequired(), field.doc()));
      if (type.isNestedType()) {
        addIceberg(columns, prefix + field.name() + ".", type.asNestedType());
      }
    }
  }

  private static void addDelta(List<Column> columns, String prefix, DataType parent) {
    var inside = new StructType();
    if (parent instanceof StructType struct) {
      inside = struct;
    } else if (parent instanceof ArrayType array) {
      inside = inside.add("element", array.elementType(), array.containsNull());
    } else if (parent instanceof MapType map) {
      inside = inside.add("key", map.keyType(), false).add("value", map.valueType(), map.valueContainsNull());
    }
    for (StructField field : inside.fields()) {
      String doc = field.getComment().getOrElse(() -> "");
      columns.add(new Column(0, field.name(), prefix + field.name(), field.dataType().typeName(), !field.nullable(), doc));
      addDelta(columns, prefix + field.name() + ".", field.dataType());
    }
  }
}
