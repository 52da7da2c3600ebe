// A string on which no constructor has run is empty to native code.
public class BlankString {
    public static void main(String[] args) throws Exception {
        java.lang.reflect.Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        String blank = (String) ((sun.misc.Unsafe) field.get(null)).allocateInstance(String.class);
        System.out.println(System.mapLibraryName(blank));
    }
}
