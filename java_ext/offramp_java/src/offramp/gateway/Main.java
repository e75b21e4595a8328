package offramp.gateway;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Writer;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import py4j.GatewayServer;

/** Reads a token from standard input, serves on loopback, and exits when that input closes. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) throws IOException {
    BufferedReader python =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    String token = python.readLine();
    if (token != null) {
      GatewayServer server = new GatewayServer.GatewayServerBuilder()
                                 .javaAddress(InetAddress.getByName("127.0.0.1"))
                                 .javaPort(0)
                                 .authToken(token)
                                 .callbackClient(0, InetAddress.getByName("127.0.0.1"), token)
                                 .build();
      Runtime.getRuntime().addShutdownHook(new Thread(Main::nameWhoExits));
      server.start();
      System.out.println("offramp gateway on port " + server.getListeningPort());
      python.transferTo(Writer.nullWriter());
    }
    Runtime.getRuntime().halt(0);
  }

  /** EdgeCloudSim ends the JVM on many errors, often with status 0. */
  private static void nameWhoExits() {
    for (StackTraceElement[] stack : Thread.getAllStackTraces().values()) {
      for (int depth = 0; depth + 1 < stack.length; depth++) {
        if (stack[depth].getClassName().equals("java.lang.System")
            && stack[depth].getMethodName().equals("exit")) {
          System.out.println("\nSystem.exit was called by " + stack[depth + 1]);
        }
      }
    }
  }
}
