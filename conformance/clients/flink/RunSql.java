import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/** Runs each argument as Flink SQL on a local mini cluster, and prints a query's rows or why a statement failed. */
public class RunSql {
    public static void main(String[] statements) {
        Configuration settings = new Configuration();
        settings.setString("parallelism.default", "1");
        settings.setString("rest.bind-address", "127.0.0.1");
        settings.setString("jobmanager.bind-host", "127.0.0.1");
        settings.setString("taskmanager.bind-host", "127.0.0.1");
        settings.setString("taskmanager.host", "127.0.0.1");
        TableEnvironment flink = TableEnvironment.create(settings);
        for (String statement : statements) {
            try {
                TableResult result = flink.executeSql(statement);
                if (statement.startsWith("SELECT")) {
                    result.collect().forEachRemaining(System.out::println);
                } else if (statement.startsWith("INSERT")) {
                    result.await();
                }
            } catch (Exception failure) {
                System.out.println("failed: " + rootCause(failure).toString().replace('\n', ' '));
            }
        }
        System.exit(0); // A mini cluster's threads would keep the JVM running.
    }

    private static Throwable rootCause(Throwable failure) {
        return failure.getCause() == null ? failure : rootCause(failure.getCause());
    }
}
