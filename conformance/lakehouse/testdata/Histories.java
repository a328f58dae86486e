// The sink's converter is private to this package.
package org.apache.iceberg.connect.data;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.connect.IcebergSinkConfig;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Timestamp;

/** Finds out how far Iceberg's library, or its Kafka Connect sink, follows each history. See iceberg_test.go. */
public class Histories {
  public record History(String format, List<String> fields, List<String> tables) {
    boolean bySink() {
      return format.equals("iceberg-connect");
    }
  }

  public record Verdict(int followed, String reason) {}

  public static void main(String[] args) throws Exception {
    var json = new ObjectMapper();
    var catalog = new InMemoryCatalog();
    catalog.initialize("lake", Map.of());
    catalog.createNamespace(Namespace.of("db"));
    var verdicts = new ArrayList<Verdict>();
    for (History history : json.readValue(System.in, History[].class)) {
      // What the sink does can depend on which record of a version comes first. Unless it has
      // failed already, it gets the history again with each other record in the lead.
      int orders = history.bySink() ? Sink.RECORDS : 1;
      Verdict verdict = null;
      for (int order = 0; order < orders && (verdict == null || verdict.reason().isEmpty()); order++) {
        var name = TableIdentifier.of("db", "t" + verdicts.size() + "_" + order);
        var properties = Map.of("format-version", history.format().equals("iceberg-v3") ? "3" : "2");
        Schema first = SchemaParser.fromJson(history.tables().get(0));
        verdict = follow(history, catalog.createTable(name, first, PartitionSpec.unpartitioned(), properties), order);
      }
      verdicts.add(verdict);
    }
    json.writeValue(new File(args[0]), verdicts);
    System.exit(0);
  }

  private static Verdict follow(History history, Table table, int order) {
    boolean bySink = history.bySink();
    var sink = new Sink(table);
    Schema before = null;
    for (int i = 0; i < history.fields().size(); i++) {
      try {
        Schema after = SchemaParser.fromJson(history.fields().get(i));
        if (bySink) {
          sink.write(after.asStruct(), order);
          sink.readBack(after.asStruct());
        } else if (before != null) {
          UpdateSchema update = table.updateSchema();
          alter(update, null, before.asStruct(), after.asStruct());
          update.commit();
        }
        if (i < history.tables().size()) {
          // The sink numbers new columns in no fixed order.
          expect(columns(SchemaParser.fromJson(history.tables().get(i)), !bySink), columns(table.schema(), !bySink));
        }
        before = after;
      } catch (Exception e) {
        return new Verdict(i, e.toString());
      }
    }
    return new Verdict(history.fields().size(), "");
  }

  private static void expect(Object want, Object got) {
    if (!Objects.equals(want, got)) {
      throw new IllegalStateException("got " + got + ", want " + want);
    }
  }

  private static List<String> columns(Schema schema, boolean withIds) {
    var columns = new ArrayList<String>();
    for (NestedField field : TypeUtil.indexById(schema.asStruct()).values()) {
      Object type = field.type().isNestedType() ? field.type().typeId() : field.type();
      String column = schema.findColumnName(field.fieldId()) + " " + type + (field.isOptional() ? "?" : "");
      columns.add(withIds ? column + " #" + field.fieldId() + " = " + field.initialDefault() : column);
    }
    Collections.sort(columns);
    return columns;
  }

  /** Asks for each difference between two versions of a struct, list or map. */
  private static void alter(UpdateSchema update, String parent, Type.NestedType before, Type.NestedType after) {
    for (NestedField field : after.fields()) {
      if (before.field(field.fieldId()) != null) {
        continue;
      }
      if (field.isOptional()) {
        update.addColumn(parent, field.name(), field.type());
      } else {
        update.addRequiredColumn(parent, field.name(), field.type(), null, field.initialDefaultLiteral());
      }
    }
    for (NestedField old : before.fields()) {
      String path = parent == null ? old.name() : parent + "." + old.name();
      NestedField field = after.field(old.fieldId());
      if (field == null) {
        update.deleteColumn(path);
        continue;
      }
      if (!field.name().equals(old.name())) {
        update.renameColumn(path, field.name());
      }
      if (field.isOptional() && old.isRequired()) {
        update.makeColumnOptional(path);
      } else if (field.isRequired() && old.isOptional()) {
        update.requireColumn(path);
      }
      if (field.type().isNestedType()) {
        alter(update, path, old.type().asNestedType(), field.type().asNestedType());
      } else if (!field.type().equals(old.type())) {
        update.updateColumn(path, field.type().asPrimitiveType());
      }
    }
  }

  /** Feeds a table through the sink's converter and schema updates, and Iceberg's Parquet writer. */
  private static class Sink {
    private static final IcebergSinkConfig CONFIG =
        new IcebergSinkConfig(Map.of("topics", "t", "iceberg.catalog.type", "hadoop", "iceberg.tables", "db.t"));
    private static final int RECORDS = 6;

    /** A record that was written, with the fields that it had. */
    private record Written(Types.StructType fields, Struct value) {}

    private final Table table;
    private final List<Written> written = new ArrayList<>();
    private final List<InputFile> files = new ArrayList<>();
    private final List<Record> pending = new ArrayList<>();

    Sink(Table table) {
      this.table = table;
    }

    /** Writes a full record, and one for each depth with nulls wherever that depth allows them. */
    void write(Types.StructType fields, int first) throws Exception {
      var schema = connectType(fields).build();
      for (int i = 0; i < RECORDS; i++) {
        var value = (Struct) sample(fields, schema, (first + i) % RECORDS);
        // As in the sink's writer, a record that changes the table is converted a second time.
        var updates = new SchemaUpdate.Consumer();
        Record row = new RecordConverter(table, CONFIG).convert(value, updates);
        if (!updates.empty()) {
          flush();
          SchemaUtils.applySchemaUpdates(table, updates);
          row = new RecordConverter(table, CONFIG).convert(value, null);
        }
        pending.add(row);
        written.add(new Written(fields, value));
      }
      flush();
    }

    private void flush() throws Exception {
      if (pending.isEmpty()) {
        return;
      }
      var file = new InMemoryOutputFile();
      var builder = Parquet.write(file).schema(table.schema()).set("write.parquet.compression-codec", "uncompressed");
      try (FileAppender<Record> appender = builder.createWriterFunc(GenericParquetWriter::create).build()) {
        appender.addAll(pending);
      }
      files.add(file.toInputFile());
      pending.clear();
    }

    /** Checks that each of today's fields has, in every row, the value that it was written with. */
    void readBack(Types.StructType fields) throws Exception {
      Schema schema = table.schema();
      var rows = new ArrayList<Record>();
      for (InputFile file : files) {
        var builder = Parquet.read(file).project(schema);
        try (CloseableIterable<Record> reader =
            builder.createReaderFunc(stored -> GenericParquetReaders.buildReader(schema, stored)).build()) {
          reader.forEach(rows::add);
        }
      }
      expect(written.size(), rows.size());
      for (int i = 0; i < rows.size(); i++) {
        compare(written.get(i).fields(), written.get(i).value(), fields, rows.get(i));
      }
    }

    private static void compare(Type then, Object value, Type now, Object read) {
      if (value == null || read == null || then.isPrimitiveType()) {
        expect(widest(then, value), widest(then, read));
      } else if (value instanceof List<?> list) {
        compare(then.asListType().elementType(), list.get(0), now.asListType().elementType(), ((List<?>) read).get(0));
      } else if (value instanceof Map<?, ?> map) {
        compare(then.asMapType().valueType(), map.get("k"), now.asMapType().valueType(), ((Map<?, ?>) read).get("k"));
      } else {
        for (NestedField old : then.asStructType().fields()) {
          NestedField field = now.asStructType().field(old.fieldId());
          if (field != null) {
            compare(old.type(), ((Struct) value).get(old.name()), field.type(), ((Record) read).getField(field.name()));
          }
        }
      }
    }

    /** Makes Connect's and Iceberg's values of one kind comparable, whatever their widths. */
    private static Object widest(Type type, Object value) {
      if (value instanceof Integer number) {
        return number.longValue();
      } else if (value instanceof Float number) {
        return number.doubleValue();
      } else if (value instanceof BigDecimal number) {
        return number.stripTrailingZeros();
      } else if (value instanceof OffsetDateTime time) {
        return time.toInstant();
      } else if (value instanceof java.util.Date time) {
        return type.typeId() == Type.TypeID.DATE ? LocalDate.ofEpochDay(time.getTime() / 86_400_000) : time.toInstant();
      }
      return value;
    }

    private static org.apache.kafka.connect.data.Schema connectField(NestedField field) {
      SchemaBuilder type = connectType(field.type());
      return (field.isOptional() ? type.optional() : type).build();
    }

    private static SchemaBuilder connectType(Type type) {
      return switch (type.typeId()) {
        case INTEGER -> SchemaBuilder.int32();
        case LONG -> SchemaBuilder.int64();
        case FLOAT -> SchemaBuilder.float32();
        case DOUBLE -> SchemaBuilder.float64();
        case DECIMAL -> Decimal.builder(((Types.DecimalType) type).scale());
        case STRING -> SchemaBuilder.string();
        case BINARY -> SchemaBuilder.bytes();
        case DATE -> Date.builder();
        case TIMESTAMP -> Timestamp.builder();
        case LIST -> SchemaBuilder.array(connectField(type.asListType().fields().get(0)));
        case MAP -> SchemaBuilder.map(SchemaBuilder.string().build(), connectField(type.asMapType().fields().get(1)));
        default -> {
          var struct = SchemaBuilder.struct();
          type.asStructType().fields().forEach(field -> struct.field(field.name(), connectField(field)));
          yield struct;
        }
      };
    }

    /** Makes a value that needs all of its type's range. Optional values nullDepth levels down are null. */
    private static Object sample(Type type, org.apache.kafka.connect.data.Schema schema, int nullDepth) {
      if (nullDepth == 0 && schema.isOptional()) {
        return null;
      }
      return switch (type.typeId()) {
        case INTEGER -> Integer.valueOf(Integer.MAX_VALUE);
        case LONG -> Long.valueOf(Long.MAX_VALUE);
        case FLOAT -> Float.valueOf(0.1f);
        case DOUBLE -> Double.valueOf(0.1);
        case DECIMAL -> {
          var decimal = (Types.DecimalType) type;
          yield new BigDecimal(new BigInteger("9".repeat(decimal.precision())), decimal.scale());
        }
        case STRING -> "text";
        case BINARY -> ByteBuffer.wrap(new byte[] {1, 2});
        case DATE -> java.util.Date.from(Instant.parse("2024-01-02T00:00:00Z"));
        case TIMESTAMP -> java.util.Date.from(Instant.parse("2024-01-02T03:04:05.678Z"));
        case LIST -> Collections.singletonList(sample(type.asListType().elementType(), schema.valueSchema(), nullDepth - 1));
        case MAP -> Collections.singletonMap("k", sample(type.asMapType().valueType(), schema.valueSchema(), nullDepth - 1));
        default -> {
          var struct = new Struct(schema);
          for (NestedField field : type.asStructType().fields()) {
            struct.put(field.name(), sample(field.type(), schema.field(field.name()).schema(), nullDepth - 1));
          }
          yield struct;
        }
      };
    }
  }
}
