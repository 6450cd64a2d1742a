import com.google.protobuf.ByteString;
import graphinfo.v1.Data.Array;
import graphinfo.v1.Data.DataType;
import graphinfo.v1.DatasetsGrpc;
import graphinfo.v1.DatasetsOuterClass.Chunk;
import graphinfo.v1.DatasetsOuterClass.Layout;
import graphinfo.v1.EstimatorsGrpc;
import graphinfo.v1.Information.EntropyRequest;
import io.grpc.Channel;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.stub.MetadataUtils;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.DoubleStream;

/** Calls graphinfo through stock gRPC stubs. */
public final class Example {
  private static final int CHUNK_BYTES = 1 << 20;
  // The server stops computing when the deadline passes.
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  private static DoubleStream gaussian(int count) {
    return DoubleStream.generate(new Random()::nextGaussian).limit(count);
  }

  private static double entropy(Channel channel, Array.Builder x) throws StatusException {
    return EstimatorsGrpc.newBlockingV2Stub(channel)
        .withDeadlineAfter(TIMEOUT)
        .entropy(EntropyRequest.newBuilder().setX(x).build())
        .getValue();
  }

  /** Stores a row-major table on the server and returns its id. */
  private static String upload(Channel channel, double[] values, List<Integer> shape)
      throws StatusException, InterruptedException {
    // Java's buffers are big-endian unless told otherwise.
    var data = ByteBuffer.allocate(Double.BYTES * values.length).order(ByteOrder.LITTLE_ENDIAN);
    data.asDoubleBuffer().put(values);

    var call = DatasetsGrpc.newBlockingV2Stub(channel).withDeadlineAfter(TIMEOUT).upload();
    var layout = Layout.newBuilder().addAllShape(shape).setDtype(DataType.DATA_TYPE_FLOAT64);
    call.write(Chunk.newBuilder().setLayout(layout).build());
    while (data.hasRemaining()) {
      var piece = ByteString.copyFrom(data, Math.min(CHUNK_BYTES, data.remaining()));
      call.write(Chunk.newBuilder().setData(piece).build());
    }
    call.halfClose();
    return call.read().getDatasetId();
  }

  private static void run(Channel channel) throws StatusException, InterruptedException {
    // A small array travels in the request.
    var inline =
        Array.newBuilder()
            .addAllShape(List.of(10_000, 2))
            .addAllValues(gaussian(10_000 * 2).boxed().toList());
    System.out.printf(Locale.ROOT, "inline: %.4f nats%n", entropy(channel, inline));

    // A large one is uploaded once, and then named in any number of calls.
    String id = upload(channel, gaussian(200_000 * 3).toArray(), List.of(200_000, 3));
    var uploaded = Array.newBuilder().setDatasetId(id);
    System.out.printf(Locale.ROOT, "uploaded: %.4f nats%n", entropy(channel, uploaded));

    // Bad input gets INVALID_ARGUMENT, with a message fit to show a user.
    try {
      entropy(channel, Array.newBuilder().addAllValues(List.of(1.0, 2.0, Double.NaN, 4.0)));
    } catch (StatusException e) {
      if (e.getStatus().getCode() != Status.Code.INVALID_ARGUMENT) {
        throw e;
      }
      System.out.println("refused: " + e.getStatus().getDescription());
    }
  }

  public static void main(String[] args) throws StatusException, InterruptedException {
    if (args.length != 1) {
      System.err.println("usage: mvn --quiet compile exec:java -Dexec.args=ADDRESS");
      System.exit(2);
    }
    var headers = new Metadata();
    headers.put(
        Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER),
        "Bearer " + System.getenv("GRAPHINFO_TOKEN"));
    var channel =
        Grpc.newChannelBuilder(args[0], InsecureChannelCredentials.create())
            .intercept(MetadataUtils.newAttachHeadersInterceptor(headers))
            .build();
    try {
      run(channel);
    } finally {
      channel.shutdownNow().awaitTermination(5, TimeUnit.SECONDS);
    }
  }
}
