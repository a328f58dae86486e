import com.amazonaws.services.schemaregistry.deserializers.GlueSchemaRegistryKafkaDeserializer;
import com.amazonaws.services.schemaregistry.deserializers.protobuf.ProtobufSchemaParser;
import com.amazonaws.services.schemaregistry.serializers.GlueSchemaRegistryKafkaSerializer;
import com.amazonaws.services.schemaregistry.serializers.json.JsonDataWithSchema;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.DecoderFactory;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;

/**
 * Runs AWS's Kafka serializer and deserializer. Each line of the input is a job, as records_test.go
 * describes it, and gets a line of output. A record that is written is also read back.
 */
public class Serde {
  static final ObjectMapper JSON = new ObjectMapper();
  static final AwsCredentialsProvider KEY = StaticCredentialsProvider.create(
      AwsBasicCredentials.create(System.getenv("AWS_ACCESS_KEY_ID"), System.getenv("AWS_SECRET_ACCESS_KEY")));
  static final GlueSchemaRegistryKafkaDeserializer DESERIALIZER = new GlueSchemaRegistryKafkaDeserializer(KEY, config());

  public static void main(String[] args) throws Exception {
    // The serializer sleeps for three seconds after a refusal, so only the jobs of one schema wait for each other.
    var threads = Executors.newCachedThreadPool();
    var latest = new HashMap<String, CompletableFuture<ObjectNode>>();
    var results = new ArrayList<CompletableFuture<ObjectNode>>();
    for (String line : new BufferedReader(new InputStreamReader(System.in)).lines().toList()) {
      JsonNode job = JSON.readTree(line);
      String schema = job.path("schema").asText();
      var result = latest.getOrDefault(schema, CompletableFuture.completedFuture(null)).thenApplyAsync(before -> run(job), threads);
      latest.put(schema, result);
      results.add(result);
    }
    results.forEach(result -> System.out.println(result.join()));
    threads.shutdown();
  }

  static Map<String, Object> config() {
    return new HashMap<>(Map.of(
        "endpoint", System.getenv("AWS_ENDPOINT_URL"),
        "region", System.getenv("AWS_REGION"),
        "avroRecordType", "GENERIC_RECORD",
        "protobufMessageType", "DYNAMIC_MESSAGE"));
  }

  static ObjectNode run(JsonNode job) {
    ObjectNode result = JSON.createObjectNode();
    try {
      byte[] bytes = job.has("bytes") ? HexFormat.of().parseHex(job.get("bytes").asText()) : write(job);
      result.put("bytes", HexFormat.of().formatHex(bytes));
      describe(DESERIALIZER.deserialize("topic", bytes), result);
    } catch (Throwable e) {
      var causes = new StringBuilder();
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        causes.append(cause).append('\n');
      }
      result.put("error", causes.toString());
    }
    return result;
  }

  static byte[] write(JsonNode job) throws Exception {
    var config = config();
    config.put("dataFormat", job.get("format").asText());
    config.put("schemaAutoRegistrationEnabled", !job.path("lookUpOnly").asBoolean());
    config.put("compression", job.path("compress").asBoolean() ? "ZLIB" : "NONE");
    UUID pinned = job.has("version") ? UUID.fromString(job.get("version").asText()) : null;
    return new GlueSchemaRegistryKafkaSerializer(KEY, pinned, config).serialize(job.get("schema").asText(), record(job));
  }

  static Object record(JsonNode job) throws Exception {
    String definition = job.get("definition").asText();
    String record = job.get("record").asText();
    switch (job.get("format").asText()) {
      case "AVRO":
        Schema schema = new Schema.Parser().parse(definition);
        return new GenericDatumReader<Object>(schema).read(null, DecoderFactory.get().jsonDecoder(schema, record));
      case "JSON":
        return JsonDataWithSchema.builder(definition, record).build();
      default:
        FileDescriptor file = ProtobufSchemaParser.parse(definition, "test.proto");
        Descriptor type = find(file.getMessageTypes(), job.get("message").asText());
        JsonNode id = JSON.readTree(record).get("id");
        return DynamicMessage.newBuilder(type).setField(type.findFieldByNumber(1), JSON.treeToValue(id, Object.class)).build();
    }
  }

  static Descriptor find(List<Descriptor> types, String fullName) {
    for (Descriptor type : types) {
      Descriptor found = type.getFullName().equals(fullName) ? type : find(type.getNestedTypes(), fullName);
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  static void describe(Object record, ObjectNode result) {
    if (record instanceof DynamicMessage message) {
      Descriptor type = message.getDescriptorForType();
      result.put("message", type.getFullName());
      result.put("record", "{\"id\":" + message.getField(type.findFieldByNumber(1)) + "}");
    } else {
      result.put("record", record instanceof JsonDataWithSchema json ? json.getPayload() : record.toString());
    }
  }
}
