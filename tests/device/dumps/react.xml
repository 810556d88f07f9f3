<!-- React Native gives groups with texts inside them, a test id with no package, and icons as characters of a font. -->
<app>
  <screen name="login">
    <node class="widget.ScrollView" is="scrollable">
      <node class="view.ViewGroup">
        <node class="widget.TextView" text="Welcome"/>
        <node class="widget.EditText" is="clickable" id="login-email" hint="Email"/>
        <node class="view.ViewGroup" is="clickable submits" desc="&#xf090;, Sign in" goes="orders" runs="login">
          <node class="widget.TextView" text="&#xf090;"/>
          <node class="widget.TextView" text="Sign in"/>
        </node>
        <node class="view.ViewGroup" is="clickable" desc="&#xf128;, Help">
          <node class="widget.TextView" text="&#xf128;"/>
          <node class="widget.TextView" text="Help"/>
        </node>
      </node>
    </node>
  </screen>
  <screen name="orders">
    <node class="widget.TextView" text="Orders"/>
    <node class="view.ViewGroup" is="clickable" runs="refresh"><node class="widget.TextView" text="&#xf021;"/></node>
    <node class="view.ViewGroup" is="clickable" id="checkout-button" runs="guarded"><node class="widget.TextView" text="&#xf07a;"/></node>
    <node class="widget.ScrollView" is="scrollable">
      <node class="view.ViewGroup">
        <node class="view.ViewGroup" is="clickable" desc="{name}, {n} items" runs="open">
          <node class="widget.TextView" text="{name}"/>
          <node class="widget.TextView" text="{n} items"/>
        </node>
        <node class="view.ViewGroup" is="clickable" desc="{name}, {n} items" runs="open">
          <node class="widget.TextView" text="{name}"/>
          <node class="widget.TextView" text="{n} items"/>
        </node>
      </node>
    </node>
  </screen>
</app>
