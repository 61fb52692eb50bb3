package io.pgcmp.model;

/**
 * A remark that changes no verdict.
 *
 * @param text words for a person. The wording may change, so go by the code
 */
public record Note(Code code, String text) {

    /** What a note is about. None is ever renamed. */
    public enum Code {
        /** The servers' versions or encodings differ. */
        SERVER_SETTING,
        /** Text is compared as bytes. */
        SQL_ASCII,
        /** Objects that were not compared: those of extensions, or those that a repair did not select. */
        LEFT_OUT,
        /** How many definitions were compared. */
        DEFINITIONS,
        /** A table is compared in several parts. */
        TABLE_PARTS,
        NO_KEY,
        KEY_NOT_UNIQUE,
        EXTRA_COLUMN,
        UNPUBLISHED_COLUMN,
        /** Side 2 has a table or column under another name. */
        OTHER_NAME,
        /** {@code --ignore-extra} leaves out the rows that only side 2 has. */
        EXTRA_IGNORED,
        COLUMN_TYPE,
        KEY_COLLATION,
        TIME_ZONE,
        ROW_FILTER,
        /** Which subscriptions carry the table, and which way. */
        REPLICATED,
        /** Replication does not carry all of the table or all kinds of change. */
        REPLICATION_GAP,
        /** It is not known what feeds the table. */
        UNKNOWN_SOURCE,
        SETTLED_BY_TIME,
        /** Why some differences are unsettled. */
        UNSETTLED,
        CORRUPT_INDEX,
        SEQUENCE_BEHIND,
        /** The load on a server could not be watched or limited. */
        LOAD_UNWATCHED,
        /** Some of the result comes from saved state or from an earlier diff file. */
        EARLIER_RUN,
        /** Only the rows that an earlier diff file lists were looked at. */
        LISTED_ROWS_ONLY,
        /** How much was compared within {@code --max-age}, and how long ago. */
        COVERAGE,
        NOT_REPAIRED,
        /** Why the servers show no cause for a difference. */
        CAUSE_UNKNOWN,
        /** {@code --filter} selects the rows. */
        FILTER,
        /** {@code --columns} or {@code --exclude-columns} leaves columns out. */
        EXCLUDED_COLUMNS,
        /** {@code --exclude-table} leaves tables or partitions out. */
        EXCLUDED_TABLES,
        /** {@code --ignore} leaves kinds of definition out. */
        EXCLUDED_KINDS,
        /** No change stream vouches for the table, so it is compared in full. */
        UNPROVEN,
        /** The table's result rests on a watcher's proof. */
        WATCHED,
        /** The note was read from a file, which holds only its text. */
        STORED;

        public Note note(String text) {
            return new Note(this, text);
        }
    }
}
