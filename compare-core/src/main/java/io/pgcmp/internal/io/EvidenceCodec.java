package io.pgcmp.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgcmp.model.Cause;
import io.pgcmp.model.Evidence;
import io.pgcmp.model.Transaction;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A difference's evidence as the bytes of a spool. */
final class EvidenceCodec {
    private static final List<Cause> CAUSES = List.of(Cause.values());

    /** A transaction's ID has 32 bits. The bits above them say which of its other facts follow. */
    private static final long PRESENT = 1L << 32;

    private static final long HAS_TIME = PRESENT << 1;
    private static final long LOCAL = PRESENT << 2;
    private static final long REPLICATED = PRESENT << 3;
    private static final long HAS_ORIGIN = PRESENT << 4;

    private EvidenceCodec() {}

    static void write(Evidence evidence, SpoolCodec.Bytes out) {
        out.putLong(evidence.cause() == null ? -1 : CAUSES.indexOf(evidence.cause()));
        write(evidence.transaction1(), out);
        write(evidence.transaction2(), out);
    }

    private static void write(@Nullable Transaction transaction, SpoolCodec.Bytes out) {
        if (transaction == null) {
            out.putLong(0);
            return;
        }
        Instant committed = transaction.committed();
        Boolean local = transaction.local();
        String origin = transaction.origin();
        out.putLong(transaction.id()
                | PRESENT
                | (committed == null ? 0 : HAS_TIME)
                | (local == null ? 0 : local ? LOCAL : REPLICATED)
                | (origin == null ? 0 : HAS_ORIGIN));
        if (committed != null) {
            out.putLong(committed.getEpochSecond()).putLong(committed.getNano());
        }
        if (origin != null) {
            out.putBytes(origin.getBytes(UTF_8));
        }
    }

    static Evidence read(ByteBuffer in) {
        int cause = (int) in.getLong();
        return new Evidence(cause < 0 ? null : CAUSES.get(cause), transaction(in), transaction(in));
    }

    private static @Nullable Transaction transaction(ByteBuffer in) {
        long bits = in.getLong();
        if (bits == 0) {
            return null;
        }
        return new Transaction(
                bits & (PRESENT - 1),
                (bits & HAS_TIME) == 0 ? null : Instant.ofEpochSecond(in.getLong(), in.getLong()),
                (bits & (LOCAL | REPLICATED)) == 0 ? null : (bits & LOCAL) != 0,
                (bits & HAS_ORIGIN) == 0 ? null : new String(SpoolCodec.getBytes(in), UTF_8));
    }
}
