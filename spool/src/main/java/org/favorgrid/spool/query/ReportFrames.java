package org.favorgrid.spool.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.commons.io.function.Uncheck;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.report.TaskLogs;
import org.favorgrid.spool.json.SpoolJson;

/** A long answer, which the user's machine prints as it comes. Each frame is its kind, its length and its bytes. */
final class ReportFrames {
    enum Kind {
        OUTPUT,
        ERRORS,
        NOTE,
        /** One of a series of records. */
        ITEM,
        /** The last frame, with the reason for a failure. */
        FAILURE,
        /** The last frame otherwise. */
        END
    }

    private static final int MAX_FRAME_BYTES = 32 << 20;
    private static final int OUTPUT_BYTES = 64 << 10;

    /** Takes the text of an item, and returns whether more are wanted. */
    interface Items {
        boolean take(String json) throws IOException;
    }

    /** The peer's side. */
    static final class Writer implements TaskLogs.Screen {
        private final DataOutputStream out;

        Writer(OutputStream stream) {
            out = new DataOutputStream(stream);
        }

        @Override
        public void output(InputStream bytes) throws IOException {
            byte[] piece = bytes.readNBytes(OUTPUT_BYTES);
            while (piece.length > 0) {
                write(Kind.OUTPUT, piece);
                piece = bytes.readNBytes(OUTPUT_BYTES);
            }
        }

        @Override
        public void errors(String text) {
            text(Kind.ERRORS, text);
        }

        @Override
        public void note(String line) {
            text(Kind.NOTE, line);
        }

        void item(Object value) throws IOException {
            write(Kind.ITEM, SpoolJson.encode(value));
        }

        void text(Kind kind, String text) {
            Uncheck.run(() -> write(kind, text.getBytes(UTF_8)));
        }

        @SuppressWarnings("EnumOrdinal") // both sides speak one protocol, and no frame is stored
        private void write(Kind kind, byte[] bytes) throws IOException {
            out.writeByte(kind.ordinal());
            out.writeInt(bytes.length);
            out.write(bytes);
        }
    }

    private ReportFrames() {}

    @SuppressWarnings("EnumOrdinal") // as in Writer
    static void read(InputStream stream, TaskLogs.Screen screen, Items items) throws IOException {
        var in = new DataInputStream(stream);
        for (boolean more = true; more; ) {
            int kind = in.readUnsignedByte();
            int length = in.readInt();
            if (kind >= Kind.values().length || length < 0 || length > MAX_FRAME_BYTES) {
                throw new IOException("the peer's answer is damaged");
            }
            byte[] bytes = new byte[length];
            in.readFully(bytes);
            switch (Kind.values()[kind]) {
                case OUTPUT -> screen.output(new ByteArrayInputStream(bytes));
                case ERRORS -> screen.errors(Texts.printable(new String(bytes, UTF_8)));
                case NOTE -> screen.note(new String(bytes, UTF_8));
                case ITEM -> more = items.take(new String(bytes, UTF_8));
                case FAILURE -> throw new FavorException(new String(bytes, UTF_8));
                case END -> more = false;
            }
        }
    }
}
