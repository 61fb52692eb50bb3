package io.pgcmp.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Lists the lambdas of a class file as {@code -XX:DumpLoadedClassList} would once all of them had run. Java generates a
 * class for each that the archive lacks, and a run that differs from the first meets hundreds.
 *
 * <p>Section 4 of the Java Virtual Machine Specification has the layout. Every {@code int} here is an offset in the file.
 */
final class LambdaList {
    private static final byte TAG_UTF8 = 1;
    private static final byte TAG_LONG = 5;
    private static final byte TAG_DOUBLE = 6;
    private static final byte TAG_INVOKE_DYNAMIC = 18;

    /** By the number of each kind of method handle, less 5. */
    private static final List<String> HANDLE_KINDS =
            List.of("invokeVirtual", "invokeStatic", "invokeSpecial", "newInvokeSpecial", "invokeInterface");

    private static final Pattern REPEATED_TYPE = Pattern.compile("([LIJFD])\\1{2,}");

    private final ByteBuffer file;

    /** Where each constant starts, after its tag. */
    private final int[] constants;

    private final List<Integer> callSites = new ArrayList<>();
    private final List<Integer> bootstrapMethods = new ArrayList<>();
    private final String className;

    LambdaList(byte[] classFile) {
        file = ByteBuffer.wrap(classFile);
        constants = new int[file.getChar(8)];
        int at = readConstants();
        className = text(follow(at + 2));
        at += 8 + 2 * file.getChar(at + 6); // Past the interfaces.
        readAttributes(readMembers(readMembers(at)));
    }

    private int readConstants() {
        int at = 10;
        for (int i = 1; i < constants.length; i++) {
            byte tag = file.get(at++);
            constants[i] = at;
            if (tag == TAG_INVOKE_DYNAMIC) {
                callSites.add(at);
            } else if (tag == TAG_LONG || tag == TAG_DOUBLE) {
                i++; // It takes two places.
            }
            at += switch (tag) {
                case TAG_UTF8 -> 2 + file.getChar(at);
                case TAG_LONG, TAG_DOUBLE -> 8;
                case 7, 8, 16 -> 2; // Class, String, MethodType
                case 15 -> 3; // MethodHandle
                default -> 4;
            };
        }
        return at;
    }

    /** Returns where the fields, or the methods, end. */
    private int readMembers(int start) {
        int at = start + 2;
        for (int i = 0; i < file.getChar(start); i++) {
            at = readAttributes(at + 6);
        }
        return at;
    }

    private int readAttributes(int start) {
        int at = start + 2;
        for (int i = 0; i < file.getChar(start); i++) {
            int end = at + 6 + file.getInt(at + 2);
            if (text(at).equals("BootstrapMethods")) {
                for (int method = at + 8; method < end; method += 4 + 2 * file.getChar(method + 2)) {
                    bootstrapMethods.add(method);
                }
            }
            at = end;
        }
        return at;
    }

    /** For each lambda its own class, and the method handles that link it, which Java would generate too. */
    List<String> lines() {
        List<String> lines = new ArrayList<>();
        for (int site : callSites) {
            int bootstrap = bootstrapMethods.get(file.getChar(site));
            if (!text(follow(follow(follow(bootstrap) + 1) + 2)).equals("metafactory")) {
                continue;
            }
            int factory = follow(site + 2);
            int handle = follow(bootstrap + 6);
            int target = follow(handle + 1);
            String kind = HANDLE_KINDS.get(file.get(handle) - 5);
            lines.add(String.join(
                    " ",
                    "@lambda-proxy",
                    className,
                    nameAndType(factory),
                    text(follow(bootstrap + 4)),
                    "REF_" + kind,
                    text(follow(target)),
                    nameAndType(follow(target + 2)),
                    text(follow(bootstrap + 8))));
            String captured = basicTypes(text(factory + 2));
            lines.add(form("DirectMethodHandle", "newInvokeSpecial L" + captured));
            lines.add(form("Invokers", "linkToTargetMethod " + captured.replace("_", "L_")));
            String called = basicTypes(text(follow(target + 2) + 2));
            lines.add(form(
                    "DirectMethodHandle", (kind.equals("invokeStatic") ? kind + " L" : "invokeSpecial LL") + called));
        }
        return lines;
    }

    /** Spelt as Java spells it, with L3 for LLL: two spellings of one form would fail the dump. */
    private static String form(String holder, String method) {
        return "@lambda-form-invoker [LF_RESOLVE] java.lang.invoke." + holder + "$Holder "
                + REPEATED_TYPE
                        .matcher(method)
                        .replaceAll(run -> run.group(1) + run.group().length());
    }

    /** As {@code LI_V} for {@code (Ljava/lang/String;Z)V}. */
    private static String basicTypes(String descriptor) {
        return descriptor
                .substring(1)
                .replaceAll("\\[*L[^;]*;|\\[+.", "L")
                .replaceAll("[BCSZ]", "I")
                .replace(')', '_');
    }

    private String nameAndType(int at) {
        return text(at) + " " + text(at + 2);
    }

    /** The constant whose number stands here. */
    private int follow(int at) {
        return constants[file.getChar(at)];
    }

    private String text(int at) {
        return new String(file.array(), follow(at) + 2, file.getChar(follow(at)), UTF_8);
    }
}
