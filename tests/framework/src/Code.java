package aeting.framework;

import com.google.common.hash.Hashing;
import com.googlecode.d2j.Method;
import com.googlecode.d2j.dex.Dex2Asm;
import com.googlecode.d2j.node.DexClassNode;
import com.googlecode.d2j.node.DexFileNode;
import com.googlecode.d2j.node.DexMethodNode;
import com.googlecode.d2j.node.insn.DexStmtNode;
import com.googlecode.d2j.node.insn.MethodStmtNode;
import com.googlecode.d2j.node.insn.Stmt2RNode;
import com.googlecode.d2j.node.insn.TypeStmtNode;
import com.googlecode.d2j.reader.DexFileReader;
import com.googlecode.d2j.reader.Op;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** An APK's classes. Each is translated from DEX when it is first loaded, and kept on disk for later runs. */
final class Code {
  /** The name of the apps' class loaders, which stack frames carry. */
  static final String LOADER = "apk";

  static final Path CACHE = Path.of(System.getProperty("aeting.translated")).toAbsolutePath().normalize();

  private static final ClassLoader FRAMEWORK = Code.class.getClassLoader();

  /** The packages in which the framework's classes hide an app's. Robolectric's own libraries must hide none. */
  private static final List<String> BOOT_PACKAGES =
      List.of("android.", "java.", "javax.", "org.json.", "org.w3c.", "org.xml.", "org.xmlpull.");

  /** What stands between the class that is created and the class whose constructor is called. */
  private static final String BY = " by ";

  private static final int VERSION_OFFSET = 4;

  private record Place(DexFileReader dex, int index, Path cached) {}

  private final Path apk;
  private final Map<String, Place> places = new HashMap<>();

  Code(Path apk) throws IOException {
    this.apk = apk;
    try (ZipFile zip = new ZipFile(apk.toFile())) {
      ZipEntry entry = zip.getEntry("classes.dex");
      for (int next = 2; entry != null; entry = zip.getEntry("classes" + next++ + ".dex")) {
        byte[] bytes = zip.getInputStream(entry).readAllBytes();
        Path folder = Files.createDirectories(CACHE.resolve(Hashing.sha256().hashBytes(bytes).toString()));
        DexFileReader dex = new DexFileReader(bytes);
        List<String> types = dex.getClassNames();
        for (int index = 0; index < types.size(); index++) {
          String name = types.get(index).substring(1, types.get(index).length() - 1).replace('/', '.');
          places.putIfAbsent(name, new Place(dex, index, folder.resolve(index + ".class")));
        }
      }
    }
  }

  /** A loader for one process, so that static fields start anew. */
  ClassLoader newLoader() throws IOException {
    return new URLClassLoader(LOADER, new URL[] {apk.toUri().toURL()}, FRAMEWORK) {
      @Override
      protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!isOwn(name)) {
          return FRAMEWORK.loadClass(name);
        }
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
          return loaded;
        }
        byte[] bytes = translated(places.get(name));
        return defineClass(name, bytes, 0, bytes.length);
      }
    };
  }

  private boolean isOwn(String name) {
    return places.containsKey(name)
        && (BOOT_PACKAGES.stream().noneMatch(name::startsWith)
            || FRAMEWORK.getResource(name.replace('.', '/') + ".class") == null);
  }

  private synchronized byte[] translated(Place place) {
    try {
      if (!Files.exists(place.cached)) {
        DexFileNode node = read(place, DexFileReader.SKIP_DEBUG);
        node.clzs.forEach(Code::markInlinedConstructors);
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        new Dex2Asm().convertClass(node.clzs.get(0), name -> new ForJava8(writer), node);
        byte[] bytes = writer.toByteArray();
        ByteBuffer.wrap(bytes).putInt(VERSION_OFFSET, Opcodes.V1_8);
        Path part = Files.createTempFile(place.cached.getParent(), null, null);
        Files.move(Files.write(part, bytes), place.cached, StandardCopyOption.ATOMIC_MOVE);
      }
      return Files.readAllBytes(place.cached);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private static DexFileNode read(Place place, int flags) {
    DexFileNode node = new DexFileNode();
    place.dex.accept(node, place.index, flags | DexFileReader.DONT_SANITIZE_NAMES);
    return node;
  }

  /**
   * R8 may create an object of one class and call the constructor of its parent, for which dex2jar would create the
   * parent. The call is given to a class with both names, which {@link ForJava8} takes apart again.
   */
  private static void markInlinedConstructors(DexClassNode type) {
    for (DexMethodNode method : type.methods == null ? List.<DexMethodNode>of() : type.methods) {
      Map<Integer, String> created = new HashMap<>();
      List<DexStmtNode> code = method.codeNode == null ? new ArrayList<>() : method.codeNode.stmts;
      code.replaceAll(
          statement -> {
            if (statement instanceof TypeStmtNode creation && creation.op == Op.NEW_INSTANCE) {
              created.put(creation.a, creation.type);
            } else if (statement instanceof Stmt2RNode move && move.op.name().startsWith("MOVE_OBJECT")) {
              created.put(move.a, created.get(move.b));
            } else if (statement instanceof MethodStmtNode call && call.method.getName().equals("<init>")) {
              String child = created.remove(call.args[0]);
              if (child != null && !child.equals(call.method.getOwner())) {
                String both = child.replace(";", BY) + call.method.getOwner().substring(1);
                return new MethodStmtNode(call.op, call.args, new Method(both, "<init>", call.method.getProto()));
              }
            }
            return statement;
          });
    }
  }

  private boolean isInterface(String name) {
    if (isOwn(name)) {
      int access = read(places.get(name), DexFileReader.SKIP_CODE).clzs.get(0).access;
      return (access & Opcodes.ACC_INTERFACE) != 0;
    }
    try {
      return FRAMEWORK.loadClass(name).isInterface();
    } catch (ClassNotFoundException | LinkageError absent) {
      return false;
    }
  }

  /** Mends what dex2jar writes for a single class, so that a JVM can run it. */
  private final class ForJava8 extends ClassVisitor {
    ForJava8(ClassVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public void visit(int version, int access, String name, String signature, String parent, String[] faces) {
      // For any later version, ASM would size the stack from frames, which this code lacks.
      super.visit(Opcodes.V1_6, access, name, signature, parent, faces);
    }

    /** Nesting is left out, as R8 leaves it out: the JVM wants both classes to declare it, and each is translated alone. */
    @Override
    public void visitInnerClass(String name, String outer, String simpleName, int access) {}

    @Override
    public void visitOuterClass(String outer, String method, String type) {}

    @Override
    public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
      return new MethodVisitor(api, super.visitMethod(access, name, type, signature, thrown)) {
        @Override
        public void visitTypeInsn(int opcode, String named) {
          super.visitTypeInsn(opcode, named.split(BY)[0]);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String callee, String shape, boolean onInterface) {
          // DEX does not tell the static and super calls of an interface's methods from those of a class's.
          boolean isDirect = opcode == Opcodes.INVOKESTATIC || opcode == Opcodes.INVOKESPECIAL;
          onInterface |= isDirect && !callee.equals("<init>") && isInterface(owner.replace('/', '.'));
          super.visitMethodInsn(opcode, owner.replaceFirst(".*" + BY, ""), callee, shape, onInterface);
        }
      };
    }
  }
}
