// The catalog's routes and its mapper are private to this package.
package org.apache.iceberg.rest;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.responses.ErrorResponse;

/**
 * Puts Iceberg's own REST catalog, RESTCatalogAdapter, on a port. Iceberg's servlet for it needs the libraries
 * that Spark's copy of Iceberg has renamed, so this class only carries the requests and answers.
 */
public class RestCatalog {
  /** Serves a catalog whose tables are in a folder, and returns its URL. */
  public static String serve(File warehouse) throws IOException {
    var catalog = new JdbcCatalog();
    catalog.setConf(new Configuration());
    catalog.initialize("rest", Map.of(
        "uri", "jdbc:sqlite::memory:",
        "clients", "1", // Each connection would have a database of its own.
        "warehouse", "file://" + warehouse,
        "jdbc.strict-mode", "true")); // A table needs its namespace.
    var adapter = new RESTCatalogAdapter(catalog);

    System.setProperty("sun.net.httpserver.nodelay", "true");
    var server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/", exchange -> {
      try {
        answer(adapter, exchange);
      } catch (RuntimeException | IOException | LinkageError e) {
        send(exchange, 400, ErrorResponse.builder().responseCode(400).withType("BadRequestException").withMessage(e.toString()).build());
      }
    });
    server.start();
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private static void answer(RESTCatalogAdapter adapter, HttpExchange exchange) throws IOException {
    var method = HTTPRequest.HTTPMethod.valueOf(exchange.getRequestMethod());
    String path = exchange.getRequestURI().getRawPath().substring(1);
    String query = exchange.getRequestURI().getRawQuery();
    Route route = Route.from(method, path).first();
    Object body = null;
    if (route == Route.TOKENS) {
      body = RESTUtil.decodeFormData(new String(exchange.getRequestBody().readAllBytes()));
    } else if (route.requestClass() != null) {
      body = RESTObjectMapper.mapper().readValue(exchange.getRequestBody(), route.requestClass());
    }
    var request = ImmutableHTTPRequest.builder()
        .baseUri(URI.create("http://127.0.0.1"))
        .method(method)
        .path(path)
        .queryParameters(query == null ? Map.of() : RESTUtil.decodeFormData(query))
        .body(body)
        .build();

    var failure = new AtomicReference<ErrorResponse>();
    try {
      RESTResponse response = adapter.execute(request, route.responseClass(), failure::set, headers -> {});
      send(exchange, response == null ? 204 : 200, response);
    } catch (RESTException e) {
      send(exchange, failure.get().code(), method == HTTPRequest.HTTPMethod.HEAD ? null : failure.get());
    }
  }

  private static void send(HttpExchange exchange, int status, RESTResponse response) throws IOException {
    byte[] body = response == null ? new byte[0] : RESTObjectMapper.mapper().writeValueAsBytes(response);
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    exchange.sendResponseHeaders(status, response == null ? -1 : body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }
}
